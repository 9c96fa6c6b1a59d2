"""Once linked, mail works as at home."""

import pytest

from tests.link.offices import copy_of, far_peers, stored, sync
from tests.support import acts, run, wait_until
from tests.support.acts import ack, caller, post, send, timeline, unread, why
from valxos import Client
from valxos.link.access import admissions
from valxos.link.exchange import packing, rosters
from valxos.link.http import syncing, transport
from valxos.model.errors import Problem
from valxos.model.letter import BODY_BYTES, Letter
from valxos.model.peer import Profile
from valxos.model.turn import Shown
from valxos.office import Office
from valxos.office.mail import send as posting
from valxos.views import reasons
from valxos.views.wire import people


def show(office, who):
    whole = tuple(item.letter for item in acts.collect(office, caller(who)).letters)
    acts.mark_shown(office, caller(who), Shown(whole=whole), "inbox")


def seat(office, session, name, **options):
    started = session(name, env={"VALXOS_MESSENGER_HOME": office.paths.root}, **options)
    acts.hook(office, started, "SessionStart", source="startup")
    return started


@pytest.fixture(params=["to the hub", "from the hub", "through the hub"])
def pair(request, net, hub, lab):
    """The writer's office, the reader's, the reader's address, and a function that carries all there is."""
    yard = net.joined("yard")
    near, far = {"to": (lab, hub), "from": (hub, lab), "through": (lab, yard)}[request.param.split()[0]]
    acts.announce(far, "bo")
    sync(yard, lab)
    return near, far, f"{far.paths.root.rpartition('/')[2]}/bo", lambda: sync(lab, yard, lab)


def test_each_stage_of_a_letter_comes_back_to_its_sender(pair):
    near, far, bo, carry = pair
    letter = send(
        near, "ada", bo, "`$(x)`\r\n\x00\x1b[31m🙂 ", subject="S", priority="high", type="task", sender_model="m"
    )
    stages = [copy_of(near, letter).stage]
    for step in (lambda: None, lambda: show(far, "bo"), lambda: ack(far, "bo", letter)):
        step()
        carry()
        stages.append(copy_of(near, letter).stage)

    assert stages == ["waiting", "carried", "delivered", "acked"]
    assert timeline(near, letter) == ["posted", "crossed", "shown", "acknowledged"]
    (copy,) = stored(far)
    same = ("id", "body", "subject", "priority", "type", "thread", "sender_model", "created_at")
    assert [getattr(copy, field) for field in same] == [getattr(letter, field) for field in same]
    assert copy.sender == f"{near.paths.root.rpartition('/')[2]}/ada"


def test_a_reply_ends_the_wait_and_acknowledges_the_question(pair):
    near, far, bo, carry = pair
    question = send(near, "ada", bo, "why?", wait_seconds=60)
    carry()
    assert copy_of(far, question).awaited_until == question.awaited_until
    send(far, "bo", body="because", reply_to=question.id)
    carry()

    outcome = acts.look(near, caller("ada"), [question])
    assert (outcome.reason, [item.letter.body for item in outcome.replies]) == ("answered", ["because"])
    assert copy_of(near, question).stage == "acked" and "answered" in timeline(near, question)


@pytest.mark.parametrize("crossed", [False, True], ids=["before it crossed", "after"])
def test_a_withdrawal_and_a_resend_reach_the_reader(pair, crossed):
    near, far, bo, carry = pair
    letter = send(near, "ada", bo)
    if crossed:
        carry()
    acts.resend(near, caller("ada"), letter.id)
    carry()
    first, second = stored(far)
    assert first.withdrawn_at and not first.acked_at and (second.resent_from, second.withdrawn_at) == (letter.id, None)


def test_a_letter_through_the_hub_is_not_carried_until_the_last_office_has_it(net, hub, lab):
    yard = net.joined("yard")
    sync(lab)
    letter = send(lab, "ada", "yard/bo")
    sync(lab)
    assert (copy_of(hub, letter).sender, copy_of(lab, letter).stage, unread(hub, "bo")) == ("lab/ada", "waiting", [])
    sync(yard, lab)
    assert copy_of(lab, letter).stage == "carried"


def test_age_and_expiry_survive_clocks_that_disagree(net, hub, lab, clock):
    letter = send(hub, "ada", "lab/bo", expires_seconds=600)
    clock.advance(minutes=4)
    with Office(lab.settings, lambda: clock() + 86_400_000) as tomorrow:
        sync(tomorrow)
        copy = copy_of(lab, letter)
        assert (tomorrow.now() - copy.created_at, copy.expires_at - tomorrow.now()) == (240_000, 360_000)


@pytest.mark.slow
def test_every_answer_lost_once_stores_no_letter_twice_and_loses_no_receipt(hub, lab, monkeypatch):
    call, made = transport.Http.call, []

    def lossy(*arguments):
        answer = call(*arguments)
        made.append(answer)
        if len(made) % 3 == 1:
            raise Problem("hub-unreachable", "lost")
        return answer

    def settle():
        for _ in range(12):
            try:
                syncing.sync(lab)
            except Problem:
                continue

    monkeypatch.setattr(transport.Http, "call", lossy)
    monkeypatch.setattr(packing, "ITEMS", 2)
    out, back = ([send(o, "ada", to, f"{n}") for n in range(5)] for o, to in ((hub, "lab/bo"), (lab, "hub/bo")))
    settle()
    assert unread(lab, "bo") == unread(hub, "bo") == list("01234")
    ack(lab, "bo", *out), ack(hub, "bo", *back)
    settle()
    assert [each.stage for each in stored(hub) + stored(lab)] == ["acked"] * 20


@pytest.mark.slow
def test_the_largest_bodies_cross_both_ways(hub, lab):
    bodies = ["\x01" * BODY_BYTES, "é" * (BODY_BYTES // 2), "small"]
    for body in bodies:
        send(lab, "ada", "hub/bo", body), send(hub, "ada", "lab/bo", body)
    sync(lab)
    assert unread(hub, "bo") == unread(lab, "bo") == [bodies[-1], *bodies[:-1]]


def test_two_offices_may_choose_the_same_id(hub, lab):
    send(hub, "cy", "dee", "the hub's own", key="deploy")
    question = send(lab, "ada", "hub/bo", "the lab's", key="deploy")
    sync(lab)
    (item,) = acts.collect(hub, caller("bo")).letters
    send(hub, "bo", body="done", reply_to=item.letter.id)
    sync(lab)

    assert acts.look(lab, caller("ada"), [question]).reason == "answered"
    assert (copy_of(lab, question).stage, unread(hub, "dee")) == ("acked", ["the hub's own"])


def test_an_office_made_anew_may_give_an_old_id_to_a_new_letter(net, hub, lab):
    send(lab, "ada", "hub/bo", "old", key="one")
    sync(lab)
    admissions.revoke(hub, "op", "lab")
    send(rebuilt := net.joined("lab", "rebuilt"), "ada", "hub/bo", "new", key="one")
    sync(rebuilt)
    assert unread(hub, "bo") == ["old", "new"]


def test_a_letter_that_cannot_be_packed_holds_up_no_other_and_its_sender_is_told(hub, lab):
    with lab.write() as write:
        odd = Letter(id="odd", sender="ada", recipient="hub/bo", address="hub/bo", thread="\n", body="x", created_at=1)
        odd = posting.store_letter(write, odd)
    send(lab, "ada", "hub/bo", "next")
    sync(lab)
    assert (unread(hub, "bo"), why(lab, odd)) == (["next"], "link-refused")
    assert 'refused it ("unfit")' in unread(lab, "ada")[0]


def test_a_bare_name_is_tried_at_home_then_in_the_one_office_that_has_it(net, hub, lab):
    yard = net.joined("yard")
    for office, names in ((hub, "both"), (lab, "both only two"), (yard, "two")):
        for name in names.split():
            acts.announce(office, name)
    sync(lab, yard)

    def goes_to(typed):
        return [each.letter.address for each in post(hub, "ada", typed).letters]

    assert [goes_to(to) for to in ("both", "ONLY", "HUB/both", "Lab/both")] == [
        ["both"],
        ["lab/ONLY"],
        ["both"],
        ["lab/both"],
    ]
    assert goes_to("only,lab/only") == ["lab/only"]
    (held,) = post(hub, "ada", "two").letters
    assert (held.letter.address, held.blocker.suggestions) == ("two", ("lab/two", "yard/two"))


def test_no_office_draws_the_operators_mail_an_absent_names_or_what_waits_already(net, hub, lab):
    hub.settings.env["VALXOS_WEB_OPERATEUR"] = "op"
    acts.announce(hub, "absent")
    acts.unregister(hub, caller("absent"), "absent")
    send(hub, "ada", "late")
    for name in ("op", "absent", "late", "facteur"):
        acts.announce(lab, name)
    sync(lab)
    for name in ("op", "absent", "facteur"):
        send(hub, "ada", name)
    sync(lab)
    assert stored(lab) == []


def test_a_far_name_is_neither_the_local_one_nor_the_operator(hub, lab):
    hub.settings.env["VALXOS_WEB_OPERATEUR"] = "op"
    letter, back = send(lab, "op", "hub/bo"), send(hub, "ada", "lab/bo")
    sync(lab)
    assert (copy_of(hub, letter).sender, unread(hub, "bo")) == ("lab/op", ["hello"])
    with pytest.raises(Problem, match="addressed to lab/bo"):
        ack(hub, "bo", back)
    send(hub, "bo", body="reply", reply_to=letter.id)
    sync(lab)
    assert (unread(hub, "op"), unread(lab, "op")) == ([], ["reply"])


def test_a_letter_to_a_name_that_the_hub_lacks_is_not_passed_on_to_an_office_that_has_it(net, hub, lab):
    acts.announce(yard := net.joined("yard"), "bo")
    send(lab, "ada", "hub/bo")
    sync(yard, lab, yard)
    assert stored(yard) == []


@pytest.mark.parametrize("to", ["lab/table:all", "lab/session:1", "lab/yard/bo", "lab/", "hub/session:1"])
def test_only_names_and_chairs_cross(hub, lab, to):
    with pytest.raises(Problem, match="cannot cross"):
        send(hub, "ada", to)
    assert stored(hub) == []


def test_a_far_typo_is_warned_of_and_refused_by_a_strict_send(hub, lab):
    acts.announce(lab, "reviewer")
    sync(lab)
    (posted,) = post(hub, "ada", "lab/reveiwer").letters
    assert "Did you mean lab/reviewer?" in reasons.words(posted.blocker)
    with pytest.raises(Problem, match="did you mean lab/reviewer"):
        post(hub, "ada", "reveiwer", strict=True)
    assert post(hub, "ada", "reviewer", strict=True).letters[0].letter.address == "lab/reviewer"


def test_a_far_forward_is_followed_and_is_not_listed(hub, lab):
    acts.announce(lab, "new")
    acts.forward(lab, "op", "old", "new", always=False)
    sync(lab)
    post(hub, "ada", "lab/old", strict=True)
    sync(lab)
    assert (unread(lab, "new"), list(far_peers(hub))) == (["hello"], ["lab/new"])


def test_a_roster_carries_five_facts_and_no_path_pid_or_environment(net, hub, lab, session, home):
    api = seat(hub, session, "api")
    profile = Profile(description="Builds\nthe \u202eAPI" + "!" * 400, project="shop", model="m", folder=None)
    acts.register(hub, caller("ada"), "ada", profile, adopt=False)

    (roster,) = net.exchange(lab)[1]["rosters"]["offices"]
    assert all(set(peer) <= {"id", "state", "description", "model", "project"} for peer in roster["peers"])
    assert not any(text in str(roster) for text in (str(home), api.session_id, f": {api.pid}"))
    net.keep(lab)
    sync(lab)
    ada, chair = map(people.colleague, far_peers(lab).values())
    assert (ada["description"][:15], len(ada["description"]), ada["project"]) == ("Builds the API!", 256, "shop")
    assert (chair["id"], chair["office"], chair["state"]) == (f"hub/api#{api.session_id[:8]}", "hub", "idle")


def test_the_sender_learns_why_a_far_letter_waits_and_a_wait_ends_with_the_far_session(hub, lab, session):
    first, second = seat(lab, session, "api"), seat(lab, session, "api")
    sync(lab)
    letter, direct = send(hub, "ada", "lab/api"), send(hub, "ada", f"lab/api#{second.session_id[:8]}", "direct")
    sync(lab)
    assert (why(hub, letter), why(hub, direct)) == ("link-ambiguous", "no-courier")
    assert "direct" in acts.turn(lab, second)

    first.kill(), second.kill()
    sync(lab)
    assert (acts.look(hub, caller("ada"), [letter]).reason, far_peers(hub)) == ("recipient-ended", {})


def test_mail_that_waits_15_minutes_for_an_office_earns_one_quiet_notice_with_no_body(pair, clock):
    near, far, bo, carry = pair
    letter = send(near, "ada", bo, "THE-BODY", subject="THE-SUBJECT")
    posted = []
    for minutes in (14, 1, 15, 15):
        clock.advance(minutes=minutes)
        posted.append(acts.review(near))

    (notice,) = (item.letter for item in acts.collect(near, caller("ada")).letters)
    assert (posted, notice.priority, notice.type) == ([0, 1, 0, 0], "low", "status")
    assert "is away" in notice.body and letter.id in notice.body and "THE-" not in notice.body + notice.subject
    assert why(near, letter) in ("link-away", "link-unkept")
    carry()
    assert unread(far, "bo") == ["THE-BODY"]


def test_a_letter_that_has_crossed_earns_no_notice_of_an_absent_office(pair, clock):
    near, _, bo, carry = pair
    send(near, "ada", bo)
    carry()
    clock.advance(minutes=20)
    assert acts.review(near) == 0


def test_a_letter_is_resent_only_from_its_own_office(hub, lab):
    hub.settings.env["VALXOS_WEB_OPERATEUR"] = "op"
    letter = send(lab, "ada", "hub/scoot")
    sync(lab)
    assert [each.remedies for each in acts.stuck(hub)] == [("forward", "withdraw")]
    with pytest.raises(Problem, match="only lab/ada can resend"):
        acts.resend(hub, caller("op"), letter.id, "scout")
    acts.resend(lab, caller("ada"), letter.id, "hub/scout")
    sync(lab)
    assert unread(hub, "scout") == ["hello"]


def test_a_question_in_return_is_no_answer_across_a_link(pair):
    near, far, bo, carry = pair
    asked = send(near, "ada", bo, wait_seconds=600)
    carry()
    send(far, "bo", reply_to=asked.id, keep_open=True, wait_seconds=600)
    carry()
    assert acts.look(near, caller("ada"), [asked]).reason == "question"


def test_until_a_withdrawal_crosses_it_says_that_the_other_office_has_not_been_told(pair):
    near, _, to, carry = pair
    letter, other = send(near, "ada", to), send(near, "ada", to)
    carry()
    unsent = send(near, "ada", to)
    env = {"VALXOS_MESSENGER_HOME": near.paths.root}
    (warning,) = run("valxos-messenger", "withdraw", letter.id, "--json", who="ada", env=env).json["warnings"]
    assert f"the office {to.partition('/')[0]} has not been told" in warning
    with Client("ada", home=near.paths.root) as ada:
        assert (ada.withdraw(other.id).warnings, ada.withdraw(unsent.id).warnings) == ((warning,), ())
    assert [acts.status(near, each).blocker.code for each in (letter, unsent)] == ["withdrawn-untold", "withdrawn"]
    carry()
    assert acts.status(near, letter).blocker.code == "withdrawn"


@pytest.mark.slow
def test_a_withdrawal_of_all_that_is_stuck_names_the_office_that_has_not_been_told(hub, lab):
    env = {"VALXOS_MESSENGER_HOME": lab.paths.root}
    for form in (["--json"], []):
        send(lab, "ada", "hub/nobody")
        sync(lab, lab)
        said = run("valxos-messenger", "withdraw", "--stuck", "hub/nobody", *form, who="ada", env=env).out
        assert " ".join(said.split()).count("the office hub has not been told") == 1


def test_the_hub_says_when_it_cannot_pass_a_withdrawal_on(net, hub, lab):
    yard = net.joined("yard")
    sync(lab)
    letter = send(lab, "ada", "yard/bo")
    sync(lab, yard, lab)
    acts.withdraw(lab, "ada", letter.id)
    sync(lab)
    assert acts.status(lab, letter).blocker.code == "withdrawn-untold"
    sync(yard, lab)
    assert acts.status(lab, letter).blocker.code == "withdrawn"


def test_a_second_wait_is_passed_on(pair, clock):
    near, far, to, carry = pair
    letter = send(near, "ada", to, key="q", wait_seconds=60)
    carry()
    clock.advance(minutes=5)
    send(near, "ada", to, key="q", wait_seconds=600)
    carry()
    assert copy_of(far, letter).awaited_until == clock() + 600_000


def test_a_far_reader_learns_which_of_its_letters_the_writer_had_not_seen(pair):
    near, far, to, carry = pair
    unseen = send(far, "bo", f"{near.paths.root.rpartition('/')[2]}/ada")
    carry()
    letter = send(near, "ada", to)
    carry()
    assert copy_of(far, letter).crossed == (unseen.id,)


def test_a_cut_roster_keeps_the_sessions_of_every_office_and_calls_no_name_unknown(net, hub, lab, session, monkeypatch):
    monkeypatch.setattr(rosters, "ROSTER_PEERS", 6)
    yard = net.joined("yard")
    for n in range(10):
        acts.announce(hub, f"card{n}")
    acts.announce(yard, "cy")
    seat(hub, session, "zoe")
    sync(yard, lab)
    listed = {name.partition("#")[0] for name in far_peers(lab)}
    assert len(listed) == 6 and {"hub/zoe", "yard/cy"} <= listed and "hub/card9" not in listed

    left_out, typo = send(lab, "ada", "hub/card9", strict=True), send(lab, "ada", "hub/nobody")
    assert acts.look(lab, caller("ada"), [left_out]).reason == "timeout"
    net.keep(lab)
    wait_until(lambda: (why(lab, left_out), why(lab, typo)) == ("card", "unknown"), "the hub's word")
