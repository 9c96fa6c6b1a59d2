"""One question and its answer between two sessions. The tests and the benchmark share it."""

from tests.rigs import say, wait_until

from .plugin import LETTER_ID, chairs, turn

QUESTION, ANSWER = "Can users.email be null here?", "No: it has been NOT NULL since May."  # 64 characters


def ask_and_answer(rig, asker, ask_with, answerer, answer_with):
    """The answerer must be called bo. Gives the requests of each, once all is acknowledged and both are idle."""
    for session in (asker, answerer):
        turn(session)  # a first request also holds what a client says once
    before = {session: len(session.seen()) for session in (asker, answerer)}

    def answer(request):
        return answer_with("send", reply_to=request.find(LETTER_ID), body=ANSWER)

    answerer.on(QUESTION, answer, say("Told."))
    asker.on("Ask bo.", ask_with("send", to="bo", body=QUESTION, wait_seconds=600), say("It cannot."))
    asker.prompt("Ask bo.")
    asker.wait_for(ANSWER)
    wait_until(
        lambda: all((chair["unread"], chair["state"]) == (0, "idle") for chair in chairs(rig)), "all to be dealt with"
    )
    for session in before:
        session.wait_idle()
    return [session.seen()[earlier:] for session, earlier in before.items()]
