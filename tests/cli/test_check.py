import json


def test_checks_apply_to_imported_transcripts_as_a_new_run(project, model):
    def row(case, repeat, text):
        messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": text}]
        return json.dumps({"case": case, "repeat": repeat, "messages": messages})

    rows = [row("a", 1, "Hello"), row("a", 2, "Go away"), row("b", 1, "Hello")]
    project.write("rows.jsonl", "\n".join(rows))
    project.write("polite.py", "def check(talk):\n    talk.assert_message_contains('hello')")
    assert project.roadtest("import", "rows.jsonl").code == 0
    result = project.run("polite.py", command="check")
    seen = [(t["case"], t["repeat"], t["status"]) for t in result.report["trials"]]
    assert seen == [("a", 1, "PASSED"), ("a", 2, "FAILED"), ("b", 1, "PASSED")]
    assert (result.code, model.requests) == (1, [])

    model.reply = lambda body: json.dumps({"reasoning": "", "result": "away" in str(body)})
    judged = project.run("--false", "The agent was rude", command="check")
    assert judged.report["summary"]["statuses"] == {"PASSED": 2, "FAILED": 1}
    project.write("empty.py", "")
    assert project.roadtest("check", "empty.py").code == 3
