//! See journals/sql.md.

use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use krmgen_kind::{async_trait, new_enums};

use crate::pb::{self, DatabaseInstance, IpConfigurationSslMode as SslMode, Settings, SqlIpAddressType};

const CLONE: &str = "google.cloud.sql.v1beta4.SqlInstancesService.Clone";
const UPDATE: &str = "google.cloud.sql.v1beta4.SqlInstancesService.Update";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = DatabaseInstance;

    fn after_read(&self, _: Context<'_>, actual: &mut DatabaseInstance) {
        let addresses = &actual.ip_addresses;
        let first = |wanted: Option<SqlIpAddressType>| {
            let found = addresses.iter().find(|it| wanted.is_none_or(|wanted| it.r#type() == wanted));
            found.map(|it| it.ip_address.clone()).unwrap_or_default()
        };
        actual.first_ip_address = first(None);
        actual.private_ip_address = first(Some(SqlIpAddressType::Private));
        actual.public_ip_address = first(Some(SqlIpAddressType::Primary));
    }

    fn normalize(&self, _: Context<'_>, desired: &mut DatabaseInstance, actual: Option<&DatabaseInstance>) {
        let Some(actual) = actual else { return };
        if version(desired) == "MYSQL_8_0" && version(actual).starts_with("MYSQL_8_0_") {
            desired.database_version = actual.database_version;
        }
        respell(&mut desired.master_instance_name, &actual.master_instance_name, &actual.project);
        if let Some((wanted, held)) = desired.replication_cluster.as_mut().zip(actual.replication_cluster.as_ref())
            && let Some(replica) = &mut wanted.failover_dr_replica_name
        {
            respell(replica, held.failover_dr_replica_name(), &actual.project);
        }
        let Some((wanted, held)) = desired.settings.as_mut().zip(actual.settings.as_ref()) else { return };
        let grows = wanted.storage_auto_resize == Some(true) || held.storage_auto_resize != Some(false);
        if grows && shrinks(wanted, held) {
            wanted.data_disk_size_gb = held.data_disk_size_gb;
        }
        // A read leaves out the flag that the engine lacks.
        if let Some((wanted, held)) = wanted.backup_configuration.as_mut().zip(held.backup_configuration.as_ref()) {
            wanted.binary_log_enabled.take_if(|on| !*on && held.binary_log_enabled.is_none());
            wanted.point_in_time_recovery_enabled.take_if(|on| !*on && held.point_in_time_recovery_enabled.is_none());
        }
    }

    fn guard(
        &self,
        at: Context<'_>,
        verb: Verb,
        desired: Option<&DatabaseInstance>,
        actual: Option<&DatabaseInstance>,
    ) -> Result<(), String> {
        let Some(desired) = desired else { return Ok(()) };
        if verb == Verb::Create && at.spec["cloneSource"].is_object() {
            if desired.clone_source.is_empty() {
                return Err("spec.cloneSource.sqlInstanceRef is required".into());
            } else if !desired.root_password.is_empty() {
                return Err(
                    "a clone has the passwords of its source; remove spec.rootPassword, and use a SQLUser".into()
                );
            }
        }
        match desired.settings.as_ref().zip(actual.and_then(|actual| actual.settings.as_ref())) {
            Some((wanted, held)) if shrinks(wanted, held) => Err(format!(
                "the disk has {} GB, and cannot shrink; set spec.settings.diskSize to that or more, or remove it",
                held.data_disk_size_gb.unwrap_or_default()
            )),
            _ => Ok(()),
        }
    }

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let call = match verb {
            Verb::Create if at.spec["cloneSource"].is_object() => as_clone(at, call.decode()?)?,
            Verb::Create => with_root_locked(call)?,
            Verb::Update if call.method == UPDATE => call.edit(|request: &mut pb::SqlInstancesUpdateRequest| {
                request.body.iter_mut().for_each(|body| match_ssl_settings(at, body));
            })?,
            _ => call,
        };
        service.send(call).await
    }
}

fn version(instance: &DatabaseInstance) -> String {
    new_enums::name_of(instance.database_version).unwrap_or_else(|| instance.database_version().as_str_name().into())
}

fn shrinks(wanted: &Settings, held: &Settings) -> bool {
    wanted.data_disk_size_gb.zip(held.data_disk_size_gb).is_some_and(|(wanted, held)| wanted < held)
}

/// `NAME` and `PROJECT:NAME` are one instance.
fn respell(wanted: &mut String, held: &str, project: &str) {
    let own = format!("{project}:");
    if wanted.trim_start_matches(&own) == held.trim_start_matches(&own) {
        held.clone_into(wanted);
    }
}

/// Where the spec gives only one of the two, the other must not go back as it was read.
fn match_ssl_settings(at: Context<'_>, body: &mut DatabaseInstance) {
    let is_sql_server = version(body).starts_with("SQLSERVER");
    let strict = if is_sql_server { SslMode::EncryptedOnly } else { SslMode::TrustedClientCertificateRequired };
    let Some(ip) = body.settings.as_mut().and_then(|settings| settings.ip_configuration.as_mut()) else { return };
    let (given, is_strict) = (&at.spec["settings"]["ipConfiguration"], ip.ssl_mode() == strict);
    match (given["requireSsl"].is_boolean(), given["sslMode"].as_str().is_some_and(|mode| !mode.is_empty())) {
        (false, true) => ip.require_ssl = Some(is_strict),
        (true, false) if ip.require_ssl == Some(!is_strict) => {
            ip.set_ssl_mode(if is_strict { SslMode::AllowUnencryptedAndEncrypted } else { strict });
        }
        _ => {}
    }
}

/// A new MySQL instance would let `root` in from any host with no password. It gets one that nobody knows.
fn with_root_locked(call: Call) -> Result<Call, CallError> {
    let mut request: pb::SqlInstancesInsertRequest = call.decode()?;
    let is_open = |body: &&mut DatabaseInstance| {
        !["POSTGRES", "SQLSERVER"].iter().any(|engine| version(body).starts_with(engine))
            && body.root_password.is_empty()
            && body.master_instance_name.is_empty()
            && body.on_premises_configuration.is_none()
    };
    let Some(body) = request.body.as_mut().filter(is_open) else { return Ok(call) };
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| CallError::new(Code::FailedPrecondition, error.to_string()))?;
    let digits = format!("{:032x}", u128::from_le_bytes(bytes));
    // The start has each sort of character that a password policy can ask for.
    body.root_password =
        ["Aa1", &digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-");
    Ok(Call::new(&call.method, &request))
}

/// The update that follows brings the rest of the spec.
fn as_clone(at: Context<'_>, insert: pb::SqlInstancesInsertRequest) -> Result<Call, CallError> {
    let (given, body) = (&at.spec["cloneSource"], insert.body.unwrap_or_default());
    let source = given["sqlInstanceRef"]["external"].as_str().unwrap_or_default();
    let (project, instance) = source.rsplit_once(':').unwrap_or((&insert.project, source));
    let time = given["pointInTime"].as_str().filter(|time| !time.is_empty()).map(str::parse).transpose();
    let mistake = |_| CallError::new(Code::InvalidArgument, "spec.cloneSource.pointInTime is not in RFC 3339");
    let log = &given["binLogCoordinates"];
    let names = given["databaseNames"].as_array().into_iter().flatten();
    let settings = body.settings.unwrap_or_default();
    let zones = settings.location_preference.unwrap_or_default();
    let network = settings.ip_configuration.unwrap_or_default();
    let is_elsewhere = project != insert.project;
    let context = pb::CloneContext {
        destination_instance_name: body.name,
        destination_project: is_elsewhere.then(|| insert.project.clone()),
        destination_network: Some(network.private_network).filter(|network| is_elsewhere && !network.is_empty()),
        allocated_ip_range: network.allocated_ip_range,
        bin_log_coordinates: log.is_object().then(|| pb::BinLogCoordinates {
            bin_log_file_name: log["binLogFileName"].as_str().unwrap_or_default().to_owned(),
            bin_log_position: log["binLogPosition"].as_i64().unwrap_or_default(),
            ..Default::default()
        }),
        database_names: names.filter_map(|name| name.as_str().map(str::to_owned)).collect(),
        point_in_time: time.map_err(mistake)?,
        preferred_zone: Some(zones.zone).filter(|zone| !zone.is_empty()),
        preferred_secondary_zone: Some(zones.secondary_zone).filter(|zone| !zone.is_empty()),
        ..Default::default()
    };
    let body = Some(pb::InstancesCloneRequest { clone_context: Some(context) });
    Ok(Call::new(CLONE, &pb::SqlInstancesCloneRequest { instance: instance.into(), project: project.into(), body }))
}
