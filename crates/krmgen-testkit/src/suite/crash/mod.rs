//! The tests `crash::<Kind>`: a fixture must end as its clean run does, whichever step of it is upset.

mod life;
mod points;
mod proxy;
mod track;
mod wave;

use heck::ToLowerCamelCase;
use krmgen_definition::{Definition, IdSource, Input, Labels};
use krmgen_kind::health::Category;
use krmgen_mock::{Api, Moment};
use life::{Ending, Snapshot};
use points::{Effect, Meddling, Phase, Point, Upset};
use serde_json::{Map, Value};
use track::Progress;
use wave::Run;

use super::fixture::{Fixture, Manifests};
use super::{Failure, KindFolder, Stage, stage};

const DUPLICATE: &str = "a duplicate";

/// One kind's fixture, and what it takes to run it.
struct Exploration<'a> {
    stage: &'a Stage,
    definition: Definition,
    manifests: Manifests,
    apis: Vec<Api>,
    /// An annotation that the manager is kept from storing.
    stripped: Option<String>,
    /// Whether the resource is pending even in the clean run, so that there is nothing more to wait for.
    stays_pending: bool,
}

/// The run that the others are held against.
struct Clean {
    ending: Ending,
    deleted: bool,
    points: Vec<Point>,
    /// Whether copies can share a mock, which takes a placeholder in the resource's name.
    separable: bool,
}

pub(super) fn explore(stage: &Stage, kind: &KindFolder) -> Result<(), Failure> {
    stage.block_on(async {
        let mut exploration = Exploration::new(stage, kind).await?;
        let clean = exploration.clean().await.map_err(Failure::during("the clean run"))?;
        exploration.stays_pending = clean.ending.pending;
        let points = clean.points.iter().filter(|point| !stage.settings.crash.quick || point.is_crash_after_write());
        let points: Vec<_> = points.cloned().map(Some).collect();
        let (mut crashes, mut others, mut blocked, mut faults) = (0, 0, 0, Vec::new());
        for points in points.chunks(if clean.separable { usize::MAX } else { 1 }) {
            for run in wave::run(&exploration, points.to_vec()).await? {
                let Some(point) = &run.track.point else { continue };
                if let Err(fault) = exploration.judge(&clean, &run, point) {
                    faults.push(format!("{point}: {fault}"));
                } else if run.track.progress() == Progress::Over {
                    *(if matches!(point.upset, Upset::Crash(_)) { &mut crashes } else { &mut others }) += 1;
                    blocked += usize::from(run.ending.is_ok_and(|ending| ending.blocked));
                }
            }
        }
        println!("{}: passed {crashes} crash points and {others} other upsets; {blocked} ended blocked", kind.name());
        if faults.is_empty() { Ok(()) } else { Err(Failure::Check(faults.join("\n"))) }
    })
}

/// Whether nothing but the stored intent keeps a kind from a duplicate.
pub(super) fn rests_on_intent(definition: &Definition) -> bool {
    let is_sought = definition.labels.is_some() || !definition.identity.unique_key.is_empty();
    definition.identity.id == IdSource::Server && !(is_sought && definition.methods.list.is_some())
}

/// Shows that the explorer can fail: with the sync record kept off the object, a crash after the create makes two.
pub(super) fn find_duplicate_without_intent(stage: &Stage, kind: &KindFolder) -> Result<(), Failure> {
    stage.block_on(async {
        let mut exploration = Exploration::new(stage, kind).await?;
        let clean = exploration.clean().await.map_err(Failure::during("the clean run"))?;
        let after_create =
            |point: &&Point| point.step.effect == Effect::CloudWrite && point.upset == Upset::Crash(Moment::After);
        let point = clean.points.iter().find(after_create);
        let point = point.ok_or_else(|| Failure::Check("the fixture creates nothing".into()))?;
        exploration.stripped = Some(format!("{}/sync-record", exploration.definition.domain));
        let runs = wave::run(&exploration, vec![Some(point.clone())]).await?;
        match runs.iter().try_for_each(|run| exploration.judge(&clean, run, point)) {
            Err(fault) if fault.starts_with(DUPLICATE) => Ok(()),
            other => Err(Failure::Check(format!("{point} was to give {DUPLICATE}, and gave {other:?}"))),
        }
    })
}

impl<'a> Exploration<'a> {
    async fn new(stage: &'a Stage, kind: &KindFolder) -> Result<Self, Failure> {
        let (fixtures, wanted) = (Fixture::all_of(kind), &stage.settings.crash.fixture);
        let fixture = fixtures.iter().find(|fixture| fixture.name == *wanted).or(fixtures.first());
        let fixture = fixture.ok_or_else(|| Failure::Check("the kind has no fixture; run `krmgen fixtures`".into()))?;
        let manifests = fixture.read(kind)?;
        let mut kinds: Vec<_> = manifests.iter().filter_map(|manifest| stage.kind_of(manifest)).collect();
        for kind in &kinds {
            stage.install(kind).await?;
        }
        // A hook may call the methods of another kind of its service.
        kinds.extend(stage.kinds.iter().filter(|other| other.code.descriptors() == kind.code.descriptors()));
        kinds.sort_by_key(|kind| &kind.path);
        kinds.dedup_by_key(|kind| &kind.path);
        let (definition, apis) = (kind.definition()?, stage::apis(kinds)?);
        let mut it = Self { stage, definition, manifests, apis, stripped: None, stays_pending: false };
        // Any other edit of metadata reaches no resource, and nothing shows when the manager has seen it.
        let relabels = it.new_labels(&it.manifests).is_some();
        it.manifests.update.take_if(|update| update["spec"] == it.manifests.create["spec"] && !relabels);
        Ok(it)
    }

    /// If the update changes only labels: their JSON pointer in the resource, and each one's new value or null.
    fn new_labels(&self, manifests: &Manifests) -> Option<(String, Map<String, Value>)> {
        let update = manifests.update.as_ref().filter(|update| update["spec"] == manifests.create["spec"])?;
        let [old, new] = [&manifests.create, update].map(|manifest| &manifest["metadata"]["labels"]);
        let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
        let changed = keys.filter(|key| !key.contains('/') && old[key] != new[key]);
        let labels: Map<_, _> = changed.map(|key| (key.clone(), new[key].clone())).collect();
        let pointer = json_pointer(&self.definition.labels.as_ref()?.field);
        (!labels.is_empty()).then_some((pointer, labels))
    }

    async fn clean(&self) -> Result<Clean, Failure> {
        let run = wave::run(self, vec![None]).await?.pop();
        let Run { track, ending, deleted } = run.ok_or_else(|| Failure::Check("it did not start".into()))?;
        let (ending, state) = (ending?, track.state.borrow());
        match ending.snapshots.last() {
            Some(last) if last.phase == Phase::Delete && !ending.blocked => {
                Ok(Clean { ending, deleted, points: Point::all(&state.steps), separable: !state.anonymous })
            }
            last => Err(Failure::Check(format!("it stopped early, with\n{}", last.map(describe).unwrap_or_default()))),
        }
    }

    /// Says what is wrong with a run, if anything.
    fn judge(&self, clean: &Clean, run: &Run, point: &Point) -> Result<(), String> {
        let ending = run.ending.as_ref().map_err(ToString::to_string)?;
        if let Some(snapshot) = ending.snapshots.iter().find(|snapshot| snapshot.resources.len() > 1) {
            return Err(format!("{DUPLICATE}\n{}", describe(snapshot)));
        }
        // How many reads there are can depend on timing.
        if run.track.progress() == Progress::Ahead && point.step.effect != Effect::CloudRead {
            let steps: Vec<_> = run.track.state.borrow().steps.iter().map(ToString::to_string).collect();
            return Err(format!("the step never came, among {}", steps.join(", ")));
        }
        for (index, snapshot) in ending.snapshots.iter().enumerate() {
            let expected = clean.ending.snapshots.iter().find(|expected| expected.phase == snapshot.phase);
            let is_right = if ending.blocked && index + 1 == ending.snapshots.len() {
                self.may_block(clean, point)
            } else if snapshot.phase == Phase::Delete && point.upset.meddling() == Some(Meddling::Delete) {
                // A tombstone, or a resource that is kept, holds whatever had been written by then.
                let stays = expected.is_some_and(|expected| !expected.resources.is_empty());
                snapshot.resources.is_empty() || (stays && run.deleted == clean.deleted)
            } else {
                expected == Some(snapshot)
            };
            if !is_right {
                let expected = expected.map(describe).unwrap_or_default();
                return Err(format!("it ended with\n{}\nand the clean run with\n{expected}", describe(snapshot)));
            }
        }
        Ok(())
    }

    /// Whether there is no way to find the resource of a create whose reply is lost, or to tell that a task has not run.
    fn may_block(&self, clean: &Clean, point: &Point) -> bool {
        let Definition { identity, methods, health, .. } = &self.definition;
        // A backup that has only the intent does not say whether the create was sent.
        let is_task = health.as_ref().is_some_and(|health| health.category == Category::Task);
        if is_task
            && point.upset == Upset::Restore
            && clean.points.iter().take_while(|it| *it != point).all(is_before_create)
        {
            return true;
        }
        let mut resources = clean.ending.snapshots.iter().flat_map(|snapshot| &snapshot.resources);
        let has_key = !identity.unique_key.is_empty() && point.upset.meddling() != Some(Meddling::Edit);
        let is_sought = has_key || resources.any(|resource| resource.contains(Labels::MARKER));
        identity.id == IdSource::Server
            && point.upset.kills()
            && methods.create.as_ref().is_some_and(|create| create.field_for(&Input::RequestId).is_none())
            && !(is_sought && methods.list.is_some())
    }
}

/// Where a resource's JSON has the field at a proto path.
fn json_pointer(path: &str) -> String {
    path.split('.').flat_map(|step| ["/".to_owned(), step.to_lower_camel_case()]).collect()
}

fn is_before_create(point: &Point) -> bool {
    point.step.effect != Effect::CloudWrite
}

fn describe(snapshot: &Snapshot) -> String {
    let Snapshot { phase, resources, object } = snapshot;
    format!("after the {phase:?}, the resources [{}]\n{object}", resources.join(", "))
}
