//! Generates titles, names and HTML bodies. Bodies average about 2 KB.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::vocabulary::{Vocabulary, WritingSystem};

pub struct TextGenerator<'a> {
    pub vocabulary: &'a Vocabulary,
    /// The origin of generated link and image URLs.
    pub origin: &'a str,
    pub rng: &'a mut Rng,
}

impl TextGenerator<'_> {
    pub fn generate_title(&mut self) -> String {
        capitalize_first(&self.generate_words(5..=11))
    }

    pub fn generate_name(&mut self) -> String {
        let first_name = capitalize_first(self.vocabulary.sample_uniform_word(self.rng));
        let last_name = capitalize_first(self.vocabulary.sample_uniform_word(self.rng));
        format!("{first_name} {last_name}")
    }

    /// Returns an HTML body. The minimum length is under 2,600 bytes for 85% of them, and at most 20,000.
    pub fn generate_body(&mut self) -> String {
        let min_length = match self.rng.u8(..100) {
            0..35 => self.rng.usize(100..700),
            35..85 => self.rng.usize(700..2_600),
            85..98 => self.rng.usize(2_600..6_000),
            _ => self.rng.usize(6_000..20_000),
        };
        let mut html = self.generate_paragraph();
        while html.len() < min_length {
            html += &self.generate_block();
        }
        html
    }

    fn generate_block(&mut self) -> String {
        match self.rng.u8(..100) {
            0..6 => format!("<h2>{}</h2>\n", self.generate_title()),
            6..12 => format!("<ul>{}</ul>\n", self.generate_joined(2..=6, "", Self::generate_list_item)),
            12..16 => {
                format!(
                    "<pre><code>{}</code></pre>\n",
                    self.generate_joined(2..=8, "\n", Self::generate_code_line)
                )
            }
            16..24 => {
                let url = self.generate_url();
                let alt = self.generate_words(2..=6);
                format!(
                    "<figure><img src=\"{url}.jpg\" alt=\"{alt}\" width=\"800\" height=\"450\"></figure>\n"
                )
            }
            24..28 => format!("<blockquote>{}</blockquote>\n", self.generate_paragraph()),
            _ => self.generate_paragraph(),
        }
    }

    fn generate_list_item(&mut self) -> String {
        format!("<li>{}</li>", self.generate_words(3..=10))
    }

    fn generate_paragraph(&mut self) -> String {
        let separator = self.vocabulary.writing_system.word_separator;
        format!("<p>{}</p>\n", self.generate_joined(2..=5, separator, Self::generate_sentence))
    }

    fn generate_sentence(&mut self) -> String {
        let WritingSystem { word_separator, comma, full_stop, .. } = self.vocabulary.writing_system;
        let start = capitalize_first(&self.generate_words(3..=10));
        let middle = match self.rng.u8(..100) {
            0..14 => format!(" <a href=\"{}\">{}</a>", self.generate_url(), self.generate_words(1..=4)),
            14..19 => format!(" <em>{}</em>", self.generate_words(1..=3)),
            19..22 => format!(" <strong>{}</strong>", self.generate_words(1..=3)),
            22..26 => format!(" “{}”", self.generate_words(1..=5)),
            26..28 => " &amp;".to_owned(),
            28..35 => format!(" {}", self.rng.u16(2..2_100)),
            35..65 => comma.to_owned(),
            _ => String::new(),
        };
        format!("{start}{middle}{word_separator}{}{full_stop}", self.generate_words(3..=10))
    }

    fn generate_code_line(&mut self) -> String {
        let variable = self.generate_words(1..=1);
        let function = self.generate_words(1..=1);
        let argument = self.generate_words(1..=1);
        format!("let {variable} = {function}(&amp;{argument}) &lt; {};", self.rng.u8(..))
    }

    fn generate_url(&mut self) -> String {
        format!("{}/archive/{}", self.origin, self.rng.u32(..1_000_000))
    }

    fn generate_words(&mut self, count_range: RangeInclusive<usize>) -> String {
        let separator = self.vocabulary.writing_system.word_separator;
        self.generate_joined(count_range, separator, |generator| {
            generator.vocabulary.sample_zipf_word(generator.rng)
        })
    }

    /// Calls `generate_part` a random number of times within `count_range`, and joins the results.
    fn generate_joined(
        &mut self,
        count_range: RangeInclusive<usize>,
        separator: &str,
        generate_part: impl Fn(&mut Self) -> String,
    ) -> String {
        let part_count = self.rng.usize(count_range);
        let parts: Vec<String> = (0..part_count).map(|_| generate_part(self)).collect();
        parts.join(separator)
    }
}

fn capitalize_first(text: &str) -> String {
    let mut characters = text.chars();
    match characters.next() {
        Some(first) => first.to_uppercase().chain(characters).collect(),
        None => String::new(),
    }
}
