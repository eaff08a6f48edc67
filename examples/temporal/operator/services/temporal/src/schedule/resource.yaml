# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: TemporalSchedule
message: temporal.api.workflowservice.v1.DescribeScheduleResponse
fields:
  # The server turns both into `structured_calendar`, which must not be sent back beside them.
  schedule.spec.cron_string: {unreadable: true, excludes: [structured_calendar]}
  schedule.spec.calendar: {unreadable: true, excludes: [structured_calendar]}
