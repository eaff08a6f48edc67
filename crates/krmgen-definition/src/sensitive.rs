//! Which names of fields, request options and map keys suggest a credential.

/// How such a name ends, without its separators.
const ENDINGS: [&str; 28] = [
    "accesskey",
    "accountkey",
    "apikey",
    "authorizationcode",
    "authstring",
    "clientkey",
    "connectionstring",
    "credential",
    "credentials",
    "credentialsjson",
    "keybytes",
    "keymaterial",
    "keystring",
    "keytab",
    "licensekey",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "privatekeydata",
    "privatekeypem",
    "rawkey",
    "secret",
    "secretkey",
    "sharedkey",
    "signingkey",
    "token",
    "tokenkey",
];
/// Tokens that only mark a place in a sequence, and names of secrets that are kept elsewhere.
const HARMLESS: [&str; 10] = [
    "changetoken",
    "consistencytoken",
    "continuationtoken",
    "executiontoken",
    "idempotencytoken",
    "pagetoken",
    "requesttoken",
    "resumetoken",
    "secretmanager",
    "synctoken",
];

/// `name` may be in any case, as in `client_key`, `clientKey` or `CLIENT-KEY`.
pub fn names_a_credential(name: &str) -> bool {
    let plain: String = name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect();
    // A field that is only called `secret` says which one.
    plain != "secret" && ENDINGS.iter().any(|it| plain.ends_with(it)) && !HARMLESS.iter().any(|it| plain.contains(it))
}

#[cfg(test)]
mod tests {
    use super::names_a_credential;

    #[test]
    fn keys_tokens_and_passwords_are_told_from_their_names_and_from_cursors() {
        for name in ["client_key", "token_key", "security_token", "DB_PASSWORD", "apiKey", "shared_secret", "x-api-key"]
        {
            assert!(names_a_credential(name), "{name}");
        }
        let others = ["kms_key", "public_key", "label_key", "page_token", "password_uri", "secret", "secret_type"];
        for name in others.into_iter().chain(["secret_manager_stored_password", "start_execution_token"]) {
            assert!(!names_a_credential(name), "{name}");
        }
    }
}
