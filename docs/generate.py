"""Writes the reference pages from the protos and the source. `make docs` runs it."""

import subprocess
import sys
import tempfile
from pathlib import Path

import grpc
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from rapport.cli.serve import serve
from rapport.client import CallError
from rapport.errors import Reason

DOCS = Path(__file__).resolve().parent
PROTOS = DOCS.parent / "protos"

API = """\
# API reference

The package is `rapport.v1`, and the server offers reflection and standard gRPC health. In the
[Python client](integrating.md#the-python-client) `BeginTurn` is `begin_turn`, and the request's
fields are its keywords. [Errors](errors.md) lists the refusals."""

SETTINGS = """\
# Settings

These are the flags of `rapport serve`. A flag wins over its variable. A duration is a number and a
unit: `500ms`, `30s`, `15m`, `1h` or `90d`. Clients read `RAPPORT_ADDRESS` and `RAPPORT_KEY`:
see [the Python client](integrating.md#the-python-client)."""

ERRORS = """\
# Errors

A refusal has a gRPC status, a message, and a `google.rpc.ErrorInfo` detail with the domain
`rapport` and one of the reasons below. Branch on the reason. The message may be more exact than
here, such as by naming a field, and never holds a fact, a name or a credential.

Every write is safe to repeat. The Python client repeats those marked *yes* until its deadline, and
does so for an `UNAVAILABLE` or `CANCELLED` with no reason, which means that no server answered.
If the first attempt went through, repeating a removal gives `NOT_FOUND`, and repeating an edit that
carries an etag gives `ETAG_MISMATCH`."""


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def link(name):
    return f"[{name}](#{name.lower()})"


class Proto:
    """A compiled file, with its comments."""

    def __init__(self, file):
        self.file = file
        self._comments = {
            tuple(place.path): "".join(place.leading_detached_comments) + place.leading_comments
            for place in file.source_code_info.location
        }

    def comment(self, path):
        return self._comments.get(path, "").replace("\n ", "\n").strip()

    def each(self, attribute, parent=None, path=()):
        """Yields (element, comment, path) for a repeated field of the file or of an element."""
        parent = self.file if parent is None else parent
        number = parent.DESCRIPTOR.fields_by_name[attribute].number
        for index, element in enumerate(getattr(parent, attribute)):
            place = (*path, number, index)
            yield element, self.comment(place), place

    def fields(self, message, path):
        choices = [comment for _, comment, _ in self.each("oneof_decl", message, path)]
        rows = []
        for field, comment, _ in self.each("field", message, path):
            if field.HasField("oneof_index") and not field.proto3_optional:
                comment = f"*{choices[field.oneof_index]}* {comment}"
            rows.append([f"`{field.name}`", type_of(field, message), comment])
        return table(["Field", "Type", "Meaning"], rows) if rows else "No fields."


def type_of(field, message):
    name = field.type_name.rpartition(".")[2]
    for entry in message.nested_type:
        if entry.name == name and entry.options.map_entry:
            return "map of " + " to ".join(type_of(part, entry) for part in entry.field)
    if field.type_name.startswith(".rapport."):
        name = link(name)
    name = name or Field.Type.Name(field.type).removeprefix("TYPE_").lower()
    if field.label == Field.LABEL_REPEATED:
        return f"list of {name}"
    return f"optional {name}" if field.proto3_optional else name


def read_protos():
    sources = sorted(str(path.relative_to(PROTOS)) for path in PROTOS.rglob("*.proto"))
    with tempfile.NamedTemporaryFile() as compiled:
        flags = ["-I.", "--include_source_info", f"--descriptor_set_out={compiled.name}"]
        command = [sys.executable, "-m", "grpc_tools.protoc", *flags, *sources]
        subprocess.run(command, cwd=PROTOS, check=True)
        return [Proto(file) for file in FileDescriptorSet.FromString(compiled.read()).file]


def api_page():
    protos = read_protos()
    messages = {
        f".rapport.v1.{message.name}": (comment, proto.fields(message, path))
        for proto in protos
        for message, comment, path in proto.each("message_type")
    }
    contents, calls = [], []
    for proto in protos:
        for service, about, path in proto.each("service"):
            names = ", ".join(link(method.name) for method in service.method)
            contents.append([link(service.name), names])
            calls += [f"## {service.name}", about]
            for method, comment, _ in proto.each("method", service, path):
                calls += [f"### {method.name}", comment]
                for name, role in (
                    (method.input_type, "request"),
                    (method.output_type, "response"),
                ):
                    about, fields = messages.pop(name)
                    heading = about.replace(f"The {role} of {method.name}", f"**{role.title()}**")
                    calls += [heading.replace("**.", ".**").replace("**:", ":**"), fields]
    shared = [f"### {name.rpartition('.')[2]}\n\n{a}\n\n{b}" for name, (a, b) in messages.items()]
    enums = []
    for proto in protos:
        for enum, about, path in proto.each("enum_type"):
            rows = [[f"`{value.name}`", said] for value, said, _ in proto.each("value", enum, path)]
            enums.append(f"### {enum.name}\n\n{about}\n\n{table(['Value', 'Meaning'], rows)}")
    # A file's opening comment hangs on its `syntax` line. That of resources.proto has the id rules.
    resources = next(proto for proto in protos if proto.file.name.endswith("resources.proto"))
    id_rules = resources.comment((resources.file.SYNTAX_FIELD_NUMBER,)).partition("\n\n")[2]
    front = [API, id_rules, table(["Service", "Calls"], contents)]
    return [*front, *calls, "## Messages", *sorted(shared), "## Enums", *sorted(enums)]


def settings_page():
    rows = []
    for option in serve.params:
        flag = option.opts[0] if option.is_flag else f"{option.opts[0]} {value_name(option)}"
        shown = not option.is_flag and isinstance(option.default, str | int | float | Path)
        default = f"`{option.default}`" if shown else "off" if option.is_flag else ""
        rows.append([f"`{flag}`", f"`{option.envvar}`", default, option.help])
    return [SETTINGS, table(["Flag", "Variable", "Default", "Meaning"], rows)]


def value_name(option):
    return option.metavar or option.type.name.split()[0].upper()


def errors_page():
    rows = [[f"`{r.name}`", f"`{r.status}`", r.words, retry_advice(r)] for r in Reason]
    return [ERRORS, table(["Reason", "Status", "Meaning", "Retry as it is?"], rows)]


def retry_advice(reason):
    if CallError("", grpc.StatusCode[reason.status], reason.name, "").transient:
        return "yes"
    return "with a new deadline" if reason is Reason.DEADLINE_EXCEEDED else "no"


def pages():
    notice = "<!-- Written by `make docs`. Edit {} instead. -->"
    sources = {
        "api.md": ("protos/", api_page()),
        "settings.md": ("service/rapport/settings.py", settings_page()),
        "errors.md": ("service/rapport/errors.py", errors_page()),
    }
    return {
        DOCS / name: "\n\n".join([notice.format(source), *parts]) + "\n"
        for name, (source, parts) in sources.items()
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
