//! The step for each binding and each answer, row by row.

use super::kinds::{
    CLIENT_ID, CLIENT_ID_AND_MARKER, NOW, SERVER_ID, SERVER_ID_AND_KEY, SERVER_ID_AND_MARKER, SERVER_ID_AND_REQUEST_ID,
    TICK,
};
use crate::lifecycle::{
    Binding, Bound, Candidates, Consent, Creating, Ending, Fate, Goal, Inherited, Kept, Need, Now, Obstacle, Origin,
    Outcome, Policy, Poll, Question, Read, Refusal, Removal, Resource, Seen, Spec, Stage, Step, Target, Traits, Verb,
    Wish, Write, after, before, next,
};

const NAME: &str = "things/one";

/// An object, and the answers that its questions get.
#[derive(Clone)]
struct Case {
    kind: Traits,
    binding: Binding,
    goal: Goal,
    now: Now,
    wanted: Option<&'static str>,
    found: Option<Resource>,
    need: Need,
    candidates: Candidates,
    consent: Consent,
    was_abandoned: bool,
    owner: Option<(&'static str, &'static str)>,
    holders: Vec<String>,
    poll: Poll,
    seen: Seen,
}

impl Case {
    /// Its resource does not exist.
    fn new(kind: Traits, binding: Binding) -> Self {
        Self {
            kind,
            binding,
            goal: Goal { generation: 1, wish: Wish::Manage },
            now: NOW,
            wanted: (!kind.assigns_ids).then_some(NAME),
            found: None,
            need: Need::Create,
            candidates: Candidates::default(),
            consent: Consent::Unstated,
            was_abandoned: false,
            owner: None,
            holders: Vec::new(),
            poll: Poll::Pending,
            seen: Seen::default(),
        }
    }

    fn finding(self, need: Need) -> Self {
        Self { found: Some(Resource::default()), need, ..self }
    }

    fn marked(self) -> Self {
        Self { found: Some(Resource { has_our_marker: true, ..Resource::default() }), ..self }
    }

    fn deleting(self, removal: Removal) -> Self {
        Self { goal: Goal { wish: Wish::Delete(removal), ..self.goal }, ..self }
    }

    fn deleted(self) -> Self {
        self.deleting(Removal::default())
    }

    fn edited(self) -> Self {
        Self { goal: Goal { generation: 2, ..self.goal }, ..self }
    }

    fn later(self, ticks: u32) -> Self {
        Self { now: Now { steady: self.now.steady + ticks * TICK, ..self.now }, seen: Seen::default(), ..self }
    }

    fn listing(self, marked: &[&str], keyed: &[&str]) -> Self {
        let [marked, keyed] = [marked, keyed].map(|names| names.iter().map(ToString::to_string).collect());
        Self { candidates: Candidates { marked, keyed, taken: Vec::new() }, ..self }
    }

    /// The first step that is neither a question nor a new binding.
    fn step(&mut self) -> Step {
        loop {
            let step = next(&self.binding, &self.kind, &self.goal, &self.seen, self.now);
            let seen = &mut self.seen;
            match step {
                Step::Become(binding) => self.binding = binding,
                Step::Ask(Question::Resolve | Question::Locate) => {
                    seen.spec = Spec::Valid(Target { name: self.wanted.map(Into::into), ..Target::default() });
                }
                Step::Ask(Question::Claim(name)) => match self.owner.filter(|(owned, _)| *owned == name) {
                    Some((_, owner)) => seen.rival = Some((name, owner.into())),
                    None => seen.claimed.push(name),
                },
                Step::Ask(Question::Consent) => seen.consent = Some(self.consent),
                Step::Ask(Question::Abandoned) => seen.was_abandoned = Some(self.was_abandoned),
                Step::Ask(Question::Crd) => seen.is_crd_going = Some(false),
                Step::Ask(Question::Holders(_)) => seen.holders = Some(self.holders.clone()),
                Step::Ask(Question::Poll(_)) => seen.poll = Some(self.poll),
                Step::Ask(Question::Search(_)) => seen.candidates = Some(self.candidates.clone()),
                Step::Ask(Question::Get(name)) => {
                    seen.saw(Read { resource: self.found.clone().filter(|_| name.is_some()), name, need: self.need });
                }
                last => return last,
            }
        }
    }

    /// Sends the write that comes next, which has this outcome.
    fn sending(mut self, outcome: Outcome) -> Self {
        let Step::Write(write) = self.step() else { panic!("nothing is sent") };
        before(&mut self.binding, &mut self.seen, &write, || "id".into());
        after(&mut self.binding, &mut self.seen, (write.verb(), outcome), &self.kind, &self.goal, self.now);
        self
    }

    /// The step in a word, with the origin that the object ends with.
    fn ends(mut self) -> (String, Option<Origin>) {
        let word = match self.step() {
            Step::Write(Write::Create(Creating { request_id: Some(_), .. })) => "Replay".to_owned(),
            Step::Write(write) => format!("{:?}", write.verb()),
            Step::Done(Ending::Synced { duplicates }) if duplicates.is_empty() => "Synced".to_owned(),
            Step::Done(Ending::Released(Fate::Deleted { duplicates })) if duplicates.is_empty() => "Deleted".to_owned(),
            other => format!("{other:?}"),
        };
        (word, self.binding.origin())
    }
}

fn bound(origin: Origin) -> Binding {
    Binding::Bound(Bound::new(NAME, origin))
}

fn unbound(kind: Traits) -> Case {
    Case::new(kind, Binding::Unbound)
}

fn own() -> Case {
    Case::new(CLIENT_ID, bound(Origin::Created)).finding(Need::Nothing)
}

/// Its create has timed out, and a new pass begins.
fn unanswered(kind: Traits) -> Case {
    unbound(kind).sending(Outcome::Unanswered).later(0)
}

fn kept(why: Kept) -> String {
    format!("{:?}", Step::Done(Ending::Released(Fate::Kept(why))))
}

fn blocked(obstacle: Obstacle) -> String {
    format!("{:?}", Step::Block(obstacle))
}

#[track_caller]
fn check<const N: usize>(rows: [(Case, &str); N]) {
    for (index, (case, expected)) in rows.into_iter().enumerate() {
        assert_eq!(case.ends().0, expected, "row {index}");
    }
}

#[test]
fn what_exists_is_adopted_if_it_matches_and_otherwise_waits_for_consent() {
    let (created, adopted) = (Some(Origin::Created), Some(Origin::Adopted));
    let with = |consent, need| Case { consent, ..unbound(CLIENT_ID).finding(need) };
    let marked = || unbound(CLIENT_ID_AND_MARKER).finding(Need::Update).marked();
    let left =
        |generation| Inherited { name: None, generation, origin: Origin::Created, from_another_controller: true };
    let tombstone = Some(Resource { is_tombstone: true, ..Resource::default() });
    let (consent, never) = (blocked(Obstacle::NeedsConsent(NAME.into())), blocked(Obstacle::NeverAdopt(NAME.into())));
    for (index, (case, step, origin)) in [
        (with(Consent::Unstated, Need::Nothing), "Synced", adopted),
        (with(Consent::Unstated, Need::Update), &consent, None),
        (with(Consent::Unstated, Need::Blocked), &blocked(Obstacle::Plan), None),
        (with(Consent::Adopt, Need::Update), "Update", adopted),
        (with(Consent::Never, Need::Nothing), &never, None),
        (with(Consent::Never, Need::Update).marked(), "Update", created),
        (marked(), "Update", created),
        (Case { was_abandoned: true, ..marked() }, "Update", adopted),
        (Case { was_abandoned: true, consent: Consent::Never, ..marked() }, &never, None),
        (Case { found: tombstone, ..with(Consent::Unstated, Need::Undelete) }, "Undelete", created),
        (unbound(Traits { has_create: false, ..CLIENT_ID }).finding(Need::Update), "Update", created),
        (Case::new(CLIENT_ID, Binding::Inherited(left(1))).finding(Need::Update), "Update", created),
        (Case::new(CLIENT_ID, Binding::Inherited(left(1))).edited().finding(Need::Update), &consent, created),
        (Case::new(CLIENT_ID, Binding::Observing { name: Some(NAME.into()) }).finding(Need::Update), &consent, None),
        (unanswered(CLIENT_ID).finding(Need::Update), "Update", created),
        (unanswered(CLIENT_ID_AND_MARKER).finding(Need::Update), &consent, None),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(case.ends(), (step.to_owned(), origin), "row {index}");
    }
}

#[test]
fn an_operation_is_polled_at_once_unless_nothing_else_could_tell_what_its_create_made() {
    let polls = |kind| {
        let Case { binding, kind, goal, seen, now, .. } =
            unbound(kind).sending(Outcome::Running("operations/1".into()));
        matches!(next(&binding, &kind, &goal, &seen, now), Step::Ask(Question::Poll(_)))
    };
    let findable = [CLIENT_ID, SERVER_ID_AND_MARKER, SERVER_ID_AND_KEY, SERVER_ID_AND_REQUEST_ID];
    assert_eq!((findable.map(polls), polls(SERVER_ID)), ([true; 4], false));
}

#[test]
fn a_restored_record_counts_only_where_the_spec_means_its_resource() {
    let restored = || Case::new(CLIENT_ID, Binding::Restored(bound(Origin::Created).into()));
    check([
        (restored().finding(Need::Update), "Update"),
        (restored().finding(Need::Nothing).deleted(), "Delete"),
        (Case { wanted: Some("things/copy"), ..restored() }, "Create"),
        (Case { wanted: Some("things/copy"), ..restored() }.deleted(), "Done(Released(NeverHad))"),
    ]);
}

#[test]
fn a_create_with_no_answer_is_sent_again_only_where_that_cannot_make_two() {
    let unknown = blocked(Obstacle::OutcomeUnknown(Vec::new()));
    let hours = Now { wall: NOW.wall + k8s_openapi::jiff::SignedDuration::from_hours(2), ..NOW };
    check([
        (unanswered(CLIENT_ID), "Create"),
        (Case { wanted: Some("things/two"), ..unanswered(CLIENT_ID) }, "Wait(Create)"),
        (Case { wanted: Some("things/two"), ..unanswered(CLIENT_ID) }.later(3), "Create"),
        (unanswered(SERVER_ID).later(9), &unknown),
        (Case { wanted: Some(NAME), ..unanswered(SERVER_ID) }.finding(Need::Nothing), "Synced"),
        (unanswered(SERVER_ID_AND_REQUEST_ID), "Replay"),
        (Case { now: hours, ..unanswered(SERVER_ID_AND_REQUEST_ID) }, &unknown),
        (unanswered(SERVER_ID_AND_MARKER).later(2), "Wait(Create)"),
        (unanswered(SERVER_ID_AND_MARKER).later(3), "Create"),
        (unbound(SERVER_ID_AND_MARKER).sending(Outcome::Uncertain).later(1), "Create"),
        (unanswered(SERVER_ID_AND_MARKER).listing(&[NAME], &[]).finding(Need::Nothing), "Synced"),
        (unanswered(SERVER_ID_AND_KEY).listing(&[], &[NAME]).finding(Need::Nothing), "Synced"),
        (unanswered(SERVER_ID_AND_KEY).edited().later(9), &unknown),
    ]);
}

#[test]
fn a_create_that_lands_after_it_was_given_up_on_is_reported() {
    let resent = unanswered(SERVER_ID_AND_MARKER).later(3).sending(Outcome::Succeeded(Some(NAME.into())));
    let twice = resent.finding(Need::Nothing).later(100).listing(&["things/late", NAME], &[]);
    check([
        (twice.clone(), r#"Done(Synced { duplicates: ["things/late"] })"#),
        (
            twice.deleted().sending(Outcome::Succeeded(None)),
            r#"Done(Released(Deleted { duplicates: ["things/late"] }))"#,
        ),
    ]);
}

#[test]
fn what_a_create_has_made_is_waited_for_and_never_made_twice() {
    let made = |name: Option<&str>| unbound(CLIENT_ID).sending(Outcome::Succeeded(name.map(Into::into)));
    let running = || unbound(CLIENT_ID).sending(Outcome::Running("operations/1".into())).later(0);
    check([
        (made(None).later(0), "Wait(Create)"),
        (made(None).later(1), "Create"),
        (made(Some("things/other")), &blocked(Obstacle::Misnamed("things/other".into()))),
        (running(), "Wait(Operation)"),
        (Case { poll: Poll::Denied, ..running() }.later(9), "Fail"),
        (Case { poll: Poll::Denied, ..running() }.finding(Need::Nothing), "Synced"),
    ]);
    let refused = own().finding(Need::Create).sending(Outcome::Refused(Refusal::Conflict));
    assert_eq!((refused.binding, refused.seen.failed), (bound(Origin::Created), Some((Verb::Create, false))));
    assert!(matches!(made(None).binding, Binding::Creating(Creating { stage: Stage::Succeeded { .. }, .. })));
}

#[test]
fn a_resource_that_another_object_holds_under_either_spelling_is_left_alone() {
    let found = Some(Resource { alias: Some("things/1".into()), ..Resource::default() });
    let owned = |name: &str| blocked(Obstacle::Owned { name: name.into(), owner: "other".into() });
    check([
        (Case { owner: Some((NAME, "other")), ..unbound(CLIENT_ID) }, &owned(NAME)),
        (Case { owner: Some(("things/1", "other")), found: found.clone(), ..unbound(CLIENT_ID) }, &owned("things/1")),
        (
            Case { owner: Some(("things/1", "other")), found, ..own() }.deleted(),
            &kept(Kept::Owned(Some("other".into()))),
        ),
    ]);
}

#[test]
fn a_deletion_keeps_what_is_not_its_own_and_waits_for_what_uses_it() {
    let policy = |policy| Removal { policy, ..Removal::default() };
    let adopted = || Case { binding: bound(Origin::Adopted), ..own() };
    let held = || Case { holders: vec!["child".into()], ..own() };
    check([
        (own().deleted(), "Delete"),
        (own().deleting(policy(Policy::Abandon)), &kept(Kept::Abandoned)),
        (own().deleting(policy(Policy::Misspelt)), &blocked(Obstacle::DeletionPolicy)),
        (own().deleting(Removal { only_observed: true, ..Removal::default() }), &kept(Kept::Observed)),
        (adopted().deleted(), &kept(Kept::Adopted)),
        (adopted().deleting(policy(Policy::Delete)), "Delete"),
        (held().deleted(), r#"Wait(Holders(["child"]))"#),
        (held().deleting(Removal { force: true, ..Removal::default() }), "Delete"),
        (held().deleting(policy(Policy::Abandon)), &kept(Kept::Abandoned)),
        (Case { binding: Binding::Unreadable, ..own() }.deleted(), &blocked(Obstacle::Record)),
        (unbound(CLIENT_ID).finding(Need::Nothing).deleted(), "Done(Released(NeverHad))"),
    ]);
}

#[test]
fn a_deletion_sends_its_delete_whatever_a_read_says_and_outlasts_any_create() {
    let absent = || Case { found: None, ..own() }.deleted();
    let resent = || unanswered(CLIENT_ID).sending(Outcome::Succeeded(None)).finding(Need::Nothing).later(0).deleted();
    check([
        (absent(), "Delete"),
        (absent().sending(Outcome::Refused(Refusal::Absent)), "Deleted"),
        (absent().sending(Outcome::Refused(Refusal::Denied)), "Done(Released(NotFound))"),
        (absent().sending(Outcome::Refused(Refusal::Other)), "Fail"),
        (unanswered(CLIENT_ID).deleted().later(2), "Wait(Create)"),
        (unanswered(CLIENT_ID).deleted().later(3), "Delete"),
        (unanswered(SERVER_ID_AND_MARKER).deleted().later(2), "Wait(Create)"),
        (resent().sending(Outcome::Succeeded(None)), "Wait(Create)"),
        (resent().later(3).sending(Outcome::Succeeded(None)), "Deleted"),
    ]);
}
