import json
from pathlib import Path

import pytest

from codegen.cli import main
from derive.verification.records import recheck

HELMHOLTZ = ["verify", "u_xx + nu^2 u"]


@pytest.fixture
def save(tmp_path, capsys):
    def saved(arguments, edit=lambda record: None):
        main([*arguments, "--json"])
        record = json.loads(capsys.readouterr().out)
        edit(record)
        path = tmp_path / "proof.json"
        path.write_text(json.dumps(record))
        return ["verify", "--proof", str(path)]

    return saved


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ([*HELMHOLTZ, "--kernel", "cos(nu (x - x'))"], 0, "c1*cos(nu*x) + c2*sin(nu*x)"),
        ([*HELMHOLTZ, "--kernel", "-cos(nu (x - x'))"], 1, "least eigenvalue"),
        ([*HELMHOLTZ, "--kernel", "cos(a (x - x'))"], 1, "it holds if a = -nu, or if a = nu"),
        ([*HELMHOLTZ, "--activation", "sin(a x)", "--set", "a=2", "--set", "nu=2"], 0, "proved everywhere"),
        (HELMHOLTZ, 2, "either a kernel or an activation"),
        (["verify"], 2, "give an equation"),
    ],
)
def test_the_command(arguments, status, text, capsys):
    assert main(arguments) == status
    assert text in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "arguments",
    [
        ["verify", "u_t = u_xx", "--kernel", "exp(-(x - x')^2/(4 (t + t')))/sqrt(t + t')"],
        ["verify", "u_t = v; v_t = -u", "--activation", "[cos(t + b), -sin(t + b)]"],
        ["derive", "u_xx + u_yy + k^2 u"],
        ["derive", "u_xxxxx + u_x + 3 u = x"],
        ["derive", "u_x + v_y"],
        ["derive", "u_t = u_rr + u_r/r", "--domain", "r=0:1,t=0:1"],
    ],
)
def test_a_saved_proof_is_proved_again(arguments, save):
    assert main(save(arguments)) == 0


@pytest.mark.parametrize(
    ("arguments", "edit"),
    [
        ([*HELMHOLTZ, "--kernel", "cos(2 nu (x - x'))"], lambda r: r.update(status="proved", proof=[])),
        ([*HELMHOLTZ, "--kernel", "cos(nu (x - x'))"], lambda r: r.update(equation="u_xx + u = 0")),
        (["verify", "u_xx", "--kernel", "abs(x) abs(x')"], lambda r: r.update(region=[])),
        (["derive", "u_xx + u"], lambda r: r["families"][0].update(activations=[["cos(2*x)"]])),
        (["derive", "u_xx + u"], lambda r: r.update(kernel="cos(2*(x - x'))")),
        (["derive", "u_xxxxx + u_x + 3 u"], lambda r: r["families"][0].update(root={"z": "z^5 + z + 2"})),
    ],
)
def test_an_altered_proof_is_not(arguments, edit, save):
    assert main(save(arguments, edit)) == 1


@pytest.mark.parametrize(
    "edit",
    [
        lambda r: r.update(kernel="-cos(k*(x - x'))"),
        lambda r: r.update(basis=["re(exp(2 i x))"]),
        lambda r: r.update(particular=["0"]),
        lambda r: r.update(conditions=[]),
        lambda r: r.update(particular_conditions=[]),
        lambda r: r.update(notes=["it also holds at resonance"]),
        lambda r: r.update(remark="it also holds at resonance"),
        lambda r: r["completeness"].update(holds=False),
        lambda r: r["proof"].pop(),
        lambda r: r["families"][0].update(neurons=[["0"]]),
        lambda r: r["families"][0].update(size=3),
        lambda r: r["families"][0].update(region="where x > 0"),
    ],
)
def test_every_field_of_a_derivation_is_checked(edit, save):
    assert main(save(["derive", "u_xx + k^2 u = cos(x)"], edit)) == 1


def test_a_formula_may_be_written_in_another_way(save):
    assert main(save(["derive", "u_xx + u"], lambda r: r.update(kernel="cos(x) cos(x') + sin(x) sin(x')"))) == 0


@pytest.mark.parametrize(("region", "status"), [("for -s_t + t > 0", 0), ("for s_t - t > 0", 1), ("everywhere", 1)])
def test_a_derivation_in_the_first_format(region, status):
    saved = json.loads((Path(__file__).parent / "first_format.json").read_text())
    saved["families"][4]["region"] = region
    assert bool(recheck(saved)) == (status == 0)


def test_the_first_format_may_lack_a_condition_or_name_one_side_of_a_pole():
    pole, side = (json.loads((Path(__file__).parent / f"first_format_{k}.json").read_text()) for k in ("pole", "side"))
    assert recheck(side) and (answer := recheck(pole))
    assert answer.proof[-1].claim.startswith("all this holds only if")


@pytest.mark.parametrize("content", [b"", b"\xff\x00\x01", b"[1]", b'{"equation": "u_x"}', b"[" * 100_000])
def test_other_files_are_refused(content, tmp_path, capsys):
    (path := tmp_path / "proof.json").write_bytes(content)
    assert main(["verify", "--proof", str(path)]) == 2
    assert ("not a text file" if b"\x00" in content else "--json") in capsys.readouterr().err
