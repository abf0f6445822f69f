"""Problem files as people save and paste them."""

import pytest

from codegen.harness.problem.files import read_problem_file
from derive import Error

TEXT = '# Wärme, "\\theta"\nequation = "u_t = µ u_xx + x²"\n[domain]\nx = [0, 1]\n'


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT.replace("\n", "\r\n").encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        f"```toml\n{TEXT}```\n".encode(),
        TEXT.replace("x = [0, ", "x\xa0=\xa0[0,\xa0").encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (path := tmp_path / "problem.toml").write_bytes(content)
    assert read_problem_file(path) == {"equation": "u_t = µ u_xx + x²", "domain": {"x": [0, 1]}}


@pytest.mark.parametrize(
    "value", ['\n"u_t = \\eta u_xx"', '"u\' = 0",\n"\\theta = 1"', '"""\nu_t = \\rho u_xx"""', '\'"\',\n"\\nu u"']
)
def test_latex_is_not_read_as_an_escape(tmp_path, value):
    (path := tmp_path / "problem.toml").write_text(f"equation = [{value}]")
    with pytest.raises(Error, match="line 2: TOML reads .* as an escape"):
        read_problem_file(path)
