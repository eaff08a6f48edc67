//! See journals/spanner-admin-database.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::{self, CreateBackupEncryptionConfigEncryptionType as EncryptionType};

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::BackupSchedule;

    /// The service takes keys only with customer-managed encryption.
    fn normalize(&self, _: Context<'_>, desired: &mut pb::BackupSchedule, _: Option<&pb::BackupSchedule>) {
        let has_no_key = |config: &&mut pb::CreateBackupEncryptionConfig| {
            matches!(
                config.encryption_type(),
                EncryptionType::GoogleDefaultEncryption | EncryptionType::UseDatabaseEncryption
            )
        };
        if let Some(config) = desired.encryption_config.as_mut().filter(has_no_key) {
            config.kms_key_name.clear();
            config.kms_key_names.clear();
        }
    }
}
