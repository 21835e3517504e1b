//! Minifies the bundled scripts.

use anyhow::{Result, ensure};
use oxc_allocator::Allocator;
use oxc_codegen::{Codegen, CodegenOptions, LegalComment};
use oxc_parser::Parser;
use oxc_span::SourceType;

/// Returns `source` without optional whitespace and without comments, except licence comments. Names are unchanged.
///
/// Returns an error if `source` is not a valid JavaScript module.
pub fn minify_script(source: &str) -> Result<String> {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, source, SourceType::mjs()).parse();
    ensure!(parsed.diagnostics.is_empty(), "invalid JavaScript: {:?}", parsed.diagnostics);
    let mut options = CodegenOptions::minify();
    options.comments.legal = LegalComment::Inline;
    Ok(Codegen::new().with_options(options).build(&parsed.program).code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_comments_and_whitespace_but_not_from_strings() {
        let source = "// Line\n/** @type {string} */\nexport const text = `a\n// kept\n`;\n";
        assert_eq!(minify_script(source).unwrap(), "export const text=`a\n// kept\n`;");
    }

    #[test]
    fn keeps_licence_comments() {
        let minified = minify_script("/*! MIT License */\nexport const count = 1;\n").unwrap();
        assert!(minified.contains("/*! MIT License */"), "{minified}");
    }

    #[test]
    fn rejects_a_syntax_error() {
        assert!(minify_script("export const = 1;").is_err());
    }
}
