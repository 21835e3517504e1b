//! "Did you mean" for misspelt names.

const MIN_PREFIX_BYTES: usize = 3;

/// Returns a question that suggests the closest of `names`, or `None` if no name is close to `input`.
pub fn suggest_closest(input: &str, names: &[&str]) -> Option<String> {
    let input = input.trim().to_lowercase();
    let (_, closest_name) = names
        .iter()
        .map(|name| (strsim::damerau_levenshtein(&input, name), name))
        .filter(|(distance, name)| {
            let max_distance = (name.len() / 3).max(1);
            *distance <= max_distance || (input.len() >= MIN_PREFIX_BYTES && name.starts_with(&input))
        })
        .min_by_key(|(distance, _)| *distance)?;
    Some(format!("did you mean `{closest_name}`?"))
}

/// Returns help for an `input` that is not one of `names`: the closest name, or else all names.
pub fn suggest_choices(input: &str, names: &[&str]) -> String {
    if names.is_empty() {
        return "there is none to choose from".to_owned();
    }
    suggest_closest(input, names).unwrap_or_else(|| format!("use one of: {}", names.join(", ")))
}
