//! Update masks, spelt as the kind's service wants them.

use krmgen_definition::Transport;

use super::Kind;
use crate::fields;

impl Kind {
    /// The proto paths that a mask names, or what is wrong with it.
    pub fn read_mask(&self, mask: &[String], transport: Transport) -> Result<Vec<String>, String> {
        let is_field = |path: &&String| !self.definition.methods.mask.options.contains(path);
        match mask {
            [] => Err("the mask must name at least one field".to_owned()),
            [_, _, ..] if self.definition.methods.mask.one_at_a_time => {
                Err("only one field can be updated at a time".to_owned())
            }
            paths => paths.iter().filter(is_field).map(|path| self.read_mask_path(path, transport)).collect(),
        }
    }

    fn read_mask_path(&self, spelt: &str, transport: Transport) -> Result<String, String> {
        let style = &self.definition.methods.mask;
        // JSON writes a mask in camel case, so over HTTP the spelling says nothing.
        let is_spelt =
            |given: &str, wanted: &str| given == wanted || transport == Transport::Rest && alike(given, wanted);
        let mut ends = (0..=spelt.len()).rev().filter_map(|end| spelt.split_at_checked(end));
        let relative = ends.find_map(|(start, rest)| is_spelt(start, &style.prefix).then_some(rest));
        let relative = relative.ok_or_else(|| format!("'{spelt}' must start with '{}'", style.prefix))?;
        let renamed = style.names.iter().find_map(|(own, theirs)| {
            let steps = theirs.split('.').count();
            let end = relative.match_indices('.').nth(steps - 1).map_or(relative.len(), |(end, _)| end);
            is_spelt(&relative[..end], theirs).then(|| format!("{own}{}", &relative[end..]))
        });
        let relative = renamed.as_deref().unwrap_or(relative);
        let (mut path, mut message) = (String::new(), Some(self.message.clone()));
        for step in relative.split('.') {
            let named = message.and_then(|message| {
                fields::by_either_name(&message, step).or_else(|| message.fields().find(|f| alike(step, f.name())))
            });
            let field = named.ok_or_else(|| format!("'{spelt}' is not a field of {}", self.message.full_name()))?;
            let spelling = if style.camel_case { field.json_name() } else { field.name() };
            if !is_spelt(step, spelling) {
                return Err(format!("'{step}' must be spelt '{spelling}'"));
            }
            path = fields::join(&path, field.name());
            message = fields::singular_message(&field);
        }
        if style.descend.contains(&path) {
            return Err(format!("'{spelt}' cannot be updated whole; name the fields inside it"));
        }
        Ok(path)
    }
}

/// Whether two names differ only as snake case and camel case do.
fn alike(one: &str, other: &str) -> bool {
    one.replace('_', "").eq_ignore_ascii_case(&other.replace('_', ""))
}
