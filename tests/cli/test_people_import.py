from tests.cli.support import errors_by_row
from tests.support.workspaces import account

IMPORT = ("people", "import", "-")
EXPORT = """\
Staff list;;;;;;

Employee ID;First Name;Last Name;Department;E-mail;Slack ID;Status;Office
001;Jörg;Müller;Core;Jorg@Example.com;U01JORG;Active;Berlin
002;Ann;Lee;;ann@example.com;;Terminated;Leeds
Total;2;;;;;;
"""


def stored(workspace):
    return {person.person_id: person for person in workspace.ListPeople(page_size=1000).people}


def test_an_hr_export_is_imported_and_accounted_for(rapport, workspace, tmp_path):
    file = tmp_path / "staff (2).CSV"
    file.write_text(EXPORT, encoding="cp1252", newline="\r\n")
    words = ("people", "import", file, "--slack-team", "T1")
    assert "--encoding" in rapport(*words, status=1).stderr

    done = rapport(*words, "--encoding", "cp1252")

    assert done.stdout == "2 created, 1 skipped.\n"
    assert "Department (unit)" in done.stderr
    assert "Ignored: Office" in done.stderr
    jorg, ann = stored(workspace).values()
    assert (jorg.person_id, jorg.name, jorg.unit) == ("001", "Jörg Müller", "Core")
    assert [one.external_id for one in jorg.accounts] == ["jorg@example.com", "T1:U01JORG"]
    assert (jorg.deactivated, ann.deactivated) == (False, True)


def test_a_dry_run_writes_nothing(rapport, workspace):
    done = rapport(*IMPORT, "--dry-run", stdin="id,name\nann,Ann\n")

    assert done.stdout == "1 row can be imported. Nothing was written.\n"
    assert stored(workspace) == {}


def test_every_error_is_told_by_row_before_anything_is_written(rapport, workspace):
    rows = [f"p{n},Name,p{n}@example.com" for n in range(1500)]
    rows += ["1.2E+5,Ann,", ",Bob,b@example.com", f"chen,{'x' * 501},", "p1,Other,"]
    rows += ["dee,Dee,P2@example.com"]
    text = "\n".join(["Employee ID,Full Name,Email", *rows])

    errors = errors_by_row(rapport.json(*IMPORT, stdin=text, status=1))

    assert list(errors) == [1502, 1503, 1504, 1505, 1506]
    assert "saved as a number" in errors[1502]
    assert errors[1503] == "Employee ID is required."
    assert errors[1504] == "Full Name may hold at most 500 code points."
    assert errors[1505] == 'row 3 has the id "p1" too.'
    assert errors[1506] == 'row 4 has the account "email:p2@example.com" too.'
    assert stored(workspace) == {}


def test_missing_columns_keep_values_and_empty_cells_empty_them(rapport, workspace):
    fields = {"role": "admin", "unit": "Core", "policies": ["deploy"], "deactivated": True}
    workspace.member("ann", **fields, accounts=[account("U1")])
    text = "id,department,policies,email,status\nann,,,ann@example.com,\n"

    rapport(*IMPORT, "--keep-stored", stdin=text)
    assert stored(workspace)["ann"].policies == ["deploy"]
    assert rapport(*IMPORT, stdin=text).stdout == "1 updated.\n"

    ann = stored(workspace)["ann"]
    assert (ann.name, ann.role, ann.deactivated) == ("Ann", "admin", True)
    assert (ann.unit, ann.policies) == ("", [])
    assert [one.external_id for one in ann.accounts] == ["ann@example.com", "U1"]


def test_an_old_record_changes_nothing(rapport, workspace):
    workspace.member("ann", unit="Core")

    report = rapport.json(*IMPORT, stdin="id,unit,updated\nann,,2020-01-31\nbob,Sales,2020-01-31\n")

    assert (report["stale"], report["created"]) == (1, 1)
    assert stored(workspace)["ann"].unit == "Core"


def test_a_file_past_one_request_goes_in_several(rapport, workspace):
    policy = "p" * 90_000
    lines = [f'{{"id": "big{n}", "policies": ["{policy}"]}}' for n in range(50)]
    lines += [f'{{"id": {n}}}' for n in range(2100)]

    assert rapport.json(*IMPORT, stdin="\n".join(lines))["created"] == 2150
    assert workspace.GetPerson(person_id="big49").person.policies == [policy]
    assert workspace.sql("SELECT count(*) FROM people WHERE workspace_id = $1")[0][0] == 2150
