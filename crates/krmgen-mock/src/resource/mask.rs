//! Update masks, spelt as the kind's service wants them.

use super::Kind;
use crate::fields;

impl Kind {
    /// The proto paths that a mask names, or what is wrong with it.
    pub fn read_mask(&self, mask: &[String]) -> Result<Vec<String>, String> {
        match mask {
            [] => Err("the mask must name at least one field".to_owned()),
            [_, _, ..] if self.definition.methods.mask.one_at_a_time => {
                Err("only one field can be updated at a time".to_owned())
            }
            paths => paths.iter().map(|path| self.read_mask_path(path)).collect(),
        }
    }

    fn read_mask_path(&self, spelt: &str) -> Result<String, String> {
        let style = &self.definition.methods.mask;
        let relative =
            spelt.strip_prefix(&style.prefix).ok_or_else(|| format!("'{spelt}' must start with '{}'", style.prefix))?;
        let (mut path, mut message) = (String::new(), Some(self.message.clone()));
        for step in relative.split('.') {
            let named = message.and_then(|m| m.get_field_by_name(step).or_else(|| m.get_field_by_json_name(step)));
            let field = named.ok_or_else(|| format!("'{spelt}' is not a field of {}", self.message.full_name()))?;
            let spelling = if style.camel_case { field.json_name() } else { field.name() };
            if step != spelling {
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
