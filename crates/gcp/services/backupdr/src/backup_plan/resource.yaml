kind: BackupDRBackupPlan
message: google.cloud.backupdr.v1.BackupPlan
crd:
  optional: [backupRules, backupRules.backupRetentionDays, backupRules.ruleID, backupRules.standardSchedule.backupWindow, backupRules.standardSchedule.backupWindow.endHourOfDay, backupRules.standardSchedule.backupWindow.startHourOfDay, backupRules.standardSchedule.recurrenceType, backupRules.standardSchedule.timeZone, backupRules.standardSchedule.weekDayOfMonth.dayOfWeek, backupRules.standardSchedule.weekDayOfMonth.weekOfMonth, resourceType]
  otherVersions: [v1alpha1]
  version: v1beta1
acronyms: [ID]
fields:
  backup_rules: {unordered: true}
