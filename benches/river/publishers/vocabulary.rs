//! A synthetic vocabulary whose word frequencies follow Zipf's law, as those of English do.

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;

const WORD_COUNT: usize = 100_000;
/// On average, one sampled word in this many is newly generated. This models names and typos, which make
/// a real vocabulary grow with the archive.
const SAMPLES_PER_NEW_WORD: u32 = 500;
/// Each word with one of these ranks occurs in about 0.1% to 1% of items.
const ORDINARY_RANKS: Range<usize> = 3_000..15_000;
/// Each word with one of these ranks occurs in at least 10% of items.
const COMMON_RANKS: Range<usize> = 0..150;
const SEARCH_WORD_COUNT: usize = 20;

const ENGLISH_WORDS: &str = "the of and to a in is that for it on with as was at by this be from are have an not \
    but or they we you has will one all their more about can which there were been if when new out up so what \
    would its who than some also into other time people after first year could just like over only now most \
    how our two them then these because many work where make even way before through years world use well \
    between should still those much good last while very same back any here down does being each made under \
    day part long three another need know since system both life state might government company against \
    during without high number public home end great small data say think around city report week change \
    place found point power right every group next including story problem water market house school local \
    research open service later early large game software support price study country music family health \
    security energy version history project design network police court science release language";

const ONSETS: [&str; 30] = [
    "b", "c", "d", "f", "g", "h", "j", "k", "l", "m", "n", "p", "r", "s", "t", "v", "w", "l", "m", "n", "r",
    "s", "t", "br", "ch", "gr", "pl", "sh", "st", "tr",
];
const VOWELS: [&str; 12] = ["a", "e", "i", "o", "u", "a", "e", "i", "o", "e", "ea", "ou"];
const ACCENTED_VOWELS: [&str; 6] = ["é", "è", "á", "ö", "ü", "ø"];
const ENDINGS: [&str; 12] = ["", "", "", "", "n", "r", "s", "t", "l", "d", "ng", "nt"];

/// About the number of ideographs in general use.
const IDEOGRAPH_COUNT: f64 = 5_000.0;

/// How words are generated, separated and punctuated.
pub struct WritingSystem {
    /// Real words, separated by whitespace, that take the most frequent ranks.
    frequent_words: &'static str,
    /// Takes the number of syllables.
    generate_word: fn(usize, &mut Rng) -> String,
    /// Returns true for a word that is suitable for search queries and rules.
    is_query_word: fn(&str) -> bool,
    pub word_separator: &'static str,
    pub comma: &'static str,
    pub full_stop: &'static str,
}

pub const LATIN: WritingSystem = WritingSystem {
    frequent_words: ENGLISH_WORDS,
    generate_word: generate_latin_word,
    is_query_word: |word| word.is_ascii() && word.len() >= 3,
    word_separator: " ",
    comma: ",",
    full_stop: ".",
};

pub const CJK: WritingSystem = WritingSystem {
    frequent_words: "的 の 是 に 了 は 在 を が です ます",
    generate_word: generate_cjk_word,
    is_query_word: |word| word.chars().count() >= 2,
    word_separator: "",
    comma: "，",
    full_stop: "。",
};

pub struct Vocabulary {
    pub writing_system: WritingSystem,
    /// Ordered by rank, most frequent first.
    words: Vec<String>,
}

impl Vocabulary {
    pub fn new(writing_system: WritingSystem, rng: &mut Rng) -> Self {
        let mut words: Vec<String> =
            writing_system.frequent_words.split_whitespace().map(str::to_owned).collect();
        let mut seen_words: HashSet<String> = words.iter().cloned().collect();
        while words.len() < WORD_COUNT {
            // More frequent words are shorter.
            let syllable_count = if words.len() < 2_000 { rng.usize(1..=2) } else { rng.usize(2..=3) };
            let word = (writing_system.generate_word)(syllable_count, rng);
            if seen_words.insert(word.clone()) {
                words.push(word);
            }
        }
        Self { writing_system, words }
    }

    /// Returns a word for running text. The logarithm of its rank is uniformly distributed.
    pub fn sample_zipf_word(&self, rng: &mut Rng) -> String {
        if rng.u32(..SAMPLES_PER_NEW_WORD) == 0 {
            return (self.writing_system.generate_word)(4, rng);
        }
        let rank = (WORD_COUNT as f64).powf(rng.f64()) as usize;
        self.words[rank - 1].clone()
    }

    /// Returns any word of the vocabulary, each with the same probability.
    pub fn sample_uniform_word(&self, rng: &mut Rng) -> &str {
        &self.words[rng.usize(..WORD_COUNT)]
    }

    /// Returns the query words in `ORDINARY_RANKS`, most frequent first.
    pub fn list_ordinary_words(&self) -> Vec<&str> {
        self.list_query_words(ORDINARY_RANKS)
    }

    /// Returns `{"ordinary": [...], "common": [...]}`, with words evenly spaced over each range of ranks.
    pub fn select_search_words(&self) -> serde_json::Value {
        let [ordinary, common] = [ORDINARY_RANKS, COMMON_RANKS].map(|ranks| {
            let words = self.list_query_words(ranks);
            (0..SEARCH_WORD_COUNT)
                .map(|index| words[index * words.len() / SEARCH_WORD_COUNT])
                .collect::<Vec<_>>()
        });
        serde_json::json!({ "ordinary": ordinary, "common": common })
    }

    fn list_query_words(&self, ranks: Range<usize>) -> Vec<&str> {
        let is_query_word = self.writing_system.is_query_word;
        self.words[ranks].iter().map(String::as_str).filter(|word| is_query_word(word)).collect()
    }
}

/// Returns a word of kana with probability 1/4, and otherwise a word of Zipf-distributed ideographs.
fn generate_cjk_word(syllable_count: usize, rng: &mut Rng) -> String {
    let is_kana = rng.u8(..4) == 0;
    let mut word = String::new();
    for _ in 0..syllable_count {
        if is_kana {
            word.push(rng.char('ぁ'..='ん'));
        } else {
            let code_point = 0x4E00 + 4 * IDEOGRAPH_COUNT.powf(rng.f64()) as u32;
            word.push(char::from_u32(code_point).expect("the code point is a CJK unified ideograph"));
        }
    }
    word
}

fn generate_latin_word(syllable_count: usize, rng: &mut Rng) -> String {
    let mut word = String::new();
    for _ in 0..syllable_count {
        word += choose_letters(&ONSETS, rng);
        word += choose_letters(if rng.u8(..100) == 0 { &ACCENTED_VOWELS } else { &VOWELS }, rng);
    }
    word + choose_letters(&ENDINGS, rng)
}

fn choose_letters(choices: &[&'static str], rng: &mut Rng) -> &'static str {
    choices[rng.usize(..choices.len())]
}
