//! See journals/speech.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::Recognizer;

    #[allow(deprecated)]
    fn normalize(&self, _: Context<'_>, desired: &mut pb::Recognizer, actual: Option<&pb::Recognizer>) {
        let Some(actual) = actual else { return };
        accept_case(&mut desired.language_codes, &actual.language_codes);
        if let (Some(desired), Some(actual)) =
            (&mut desired.default_recognition_config, &actual.default_recognition_config)
        {
            accept_case(&mut desired.language_codes, &actual.language_codes);
        }
    }
}

/// The service stores `en-us` as `en-US`.
fn accept_case(desired: &mut [String], actual: &[String]) {
    for (desired, actual) in desired.iter_mut().zip(actual) {
        if desired.eq_ignore_ascii_case(actual) {
            desired.clone_from(actual);
        }
    }
}
