//! Rejects a summary that has the wrong length, an invented number or quotation, or clickbait.
//! The text of each violation is sent to the model.

mod numbers;
mod sentences;

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::domain::html::to_single_line;
use crate::domain::item::Summary;
use crate::domain::tokenizer::{count_words, is_unspaced, to_spaced_terms};
use crate::util::text::compile_regex;
use numbers::extract_numbers;
use sentences::count_sentences;

pub const MAX_SUMMARY_WORDS: u32 = 90;
pub const MAX_WHY_WORDS: u32 = 35;
const MIN_SUMMARY_WORDS: u32 = 8;

const CLICKBAIT_PHRASES: &[&str] = &[
    "you won't believe",
    "you will not believe",
    "you need to know",
    "what happened next",
    "what happens next",
    "shocking",
    "jaw-dropping",
    "mind-blowing",
    "blow your mind",
    "game-changer",
    "game-changing",
    "must-read",
    "must-see",
    "click here",
    "read on",
    "find out",
    "here's why",
    "one weird trick",
    "unbelievable",
    "will surprise you",
    "changes everything",
];

/// Has one capture group for each style of quotation mark.
static QUOTATION_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r#""([^"]+)"|[“„]([^“”]+)[”“]|«([^»]+)»|「([^」]+)」|(?:^|\s)['‘](\w.*?[\w.,])['’](?:\W|$)"#,
    )
});

#[derive(Deserialize)]
struct ModelResponse {
    summary: String,
    #[serde(alias = "why_it_matters")]
    why: String,
}

/// Returns the summary of `article` that `response` contains, or every violation.
pub fn validate_response(response: &str, article: &str) -> Result<Summary, Vec<String>> {
    let Some(parsed) = parse_response(response) else {
        return Err(vec!["the answer is not a JSON object with \"summary\" and \"why\"".to_owned()]);
    };
    let summary = to_single_line(&parsed.summary);
    let why = to_single_line(&parsed.why);
    let combined_text = format!("{summary} {why}");

    let mut violations = check_lengths(&summary, &why);
    violations.extend(check_numbers(&combined_text, article));
    violations.extend(check_quotations(&combined_text, article));
    violations.extend(check_clickbait_phrases(&combined_text));
    if has_clickbait_punctuation(&summary) || has_clickbait_punctuation(&why) {
        violations.push("exclamations and questions are clickbait".to_owned());
    }
    if violations.is_empty() { Ok(Summary::Written { text: summary, why }) } else { Err(violations) }
}

fn parse_response(response: &str) -> Option<ModelResponse> {
    // Models often put a code fence or a remark around the object.
    if let Some(start) = response.find('{')
        && let Some(end) = response.rfind('}')
        && let Some(object) = response.get(start..=end)
    {
        return serde_json::from_str(object).ok();
    }
    // An endpoint that does not enforce the schema may return prose.
    let (summary, why) = response.split_once("Why it matters:")?;
    Some(ModelResponse { summary: summary.to_owned(), why: why.to_owned() })
}

fn check_lengths(summary: &str, why: &str) -> Vec<String> {
    let mut violations = Vec::new();
    let sentence_count = count_sentences(summary);
    let word_count = count_words(summary);
    if !(2..=3).contains(&sentence_count) || !(MIN_SUMMARY_WORDS..=MAX_SUMMARY_WORDS).contains(&word_count) {
        violations.push(format!(
            "wrong length: the summary has {sentence_count} sentences and {word_count} words, not two or three \
             sentences of at most {MAX_SUMMARY_WORDS} words"
        ));
    }
    if count_sentences(why) != 1 || !(1..=MAX_WHY_WORDS).contains(&count_words(why)) {
        violations
            .push(format!("wrong length: \"why\" must be one sentence of at most {MAX_WHY_WORDS} words"));
    }
    violations
}

fn check_numbers(text: &str, article: &str) -> Vec<String> {
    let article_numbers = extract_numbers(article);
    extract_numbers(text)
        .into_iter()
        .filter(|number| article_numbers.iter().all(|article_number| article_number.value != number.value))
        .map(|number| format!("the number {} is not in the article", number.literal))
        .collect()
}

fn check_quotations(text: &str, article: &str) -> Vec<String> {
    let article_terms = to_spaced_terms(article);
    let mut violations = Vec::new();
    for captures in QUOTATION_PATTERN.captures_iter(text) {
        let Some(quotation) = captures.iter().skip(1).flatten().next() else { continue };
        let terms = to_spaced_terms(quotation.as_str());
        // In a script without spaces, the last terms depend on the characters that follow the quotation.
        let stable_terms = terms.trim_end_matches(|character| character == ' ' || is_unspaced(character));
        if !article_terms.contains(stable_terms) {
            violations.push(format!("the quotation \"{}\" is not in the article", quotation.as_str()));
        }
    }
    violations
}

fn check_clickbait_phrases(text: &str) -> Vec<String> {
    let terms = to_spaced_terms(text);
    CLICKBAIT_PHRASES
        .iter()
        .filter(|phrase| terms.contains(&to_spaced_terms(phrase)))
        .map(|phrase| format!("\"{phrase}\" is clickbait"))
        .collect()
}

fn has_clickbait_punctuation(text: &str) -> bool {
    text.contains("! ") || text.ends_with(['!', '?', '！', '？'])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::validate_response;

    const ARTICLE: &str = "Dr. Reef's survey counted 1,200 seals in 3 bays, up 4.5% on 2025. \"The colony is thriving,\" the U.S. team said.";

    #[test]
    fn accepts_a_valid_summary_and_reports_each_violation() {
        for (summary, why, expected_violation) in [
            (
                "Dr. Reef counted 1200 seals in three bays. The U.S. team said “the colony is thriving”.",
                "It's up 4.5%.",
                None,
            ),
            (
                "The survey counted 1,300 seals in the bays. That is more than before.",
                "Seals recover.",
                Some("number 1,300"),
            ),
            (
                "The survey counted seals in five bays. That is up 45% on before.",
                "Seals recover.",
                Some("number five"),
            ),
            (
                "The survey counted many seals in the bays. That is more than before.",
                "It is up 45%.",
                Some("number 45"),
            ),
            (
                "The survey counted many seals. The team called it 'a miracle' this year.",
                "Seals recover.",
                Some("\"a miracle\""),
            ),
            (
                "The survey of the bays cost $3B this year. That is more than before.",
                "Seals recover.",
                Some("number 3B"),
            ),
            (
                "The survey counted hundreds of seals. That is more than before.",
                "Seals recover.",
                Some("number hundred"),
            ),
            ("The survey counted many seals in the bays this year.", "Seals recover.", Some("1 sentences")),
            (
                "Seals were counted. They are many. They are well. All is good.",
                "Seals recover.",
                Some("4 sentences"),
            ),
            ("The survey counted many seals in the bays. That is more than before.", "", Some("\"why\"")),
            (
                "You won’t believe how many seals there are. The survey counted them.",
                "Seals recover.",
                Some("clickbait"),
            ),
            (
                "The survey counted many seals in the bays. That is more than before!",
                "Seals recover.",
                Some("clickbait"),
            ),
        ] {
            let response = format!("```json\n{}\n```", json!({ "summary": summary, "why": why }));
            match (validate_response(&response, ARTICLE), expected_violation) {
                (Ok(_), None) => {}
                (Err(violations), Some(expected))
                    if violations.iter().any(|text| text.contains(expected)) => {}
                (result, _) => panic!("{summary} {why}: expected {expected_violation:?}, got {result:?}"),
            }
        }
    }
}
