import csv
import io
import os
import shutil
import subprocess
import sys

import pytest
from huggingface_hub import hf_hub_download

from benchmarks.quality.networks import read_benchmark
from matchui.cli import main
from matchui.matching import Reconciliation
from matchui.matching.text import embeddings
from matchui.schemas import InputError


@pytest.fixture
def files(tmp_path):
    (tmp_path / "shop.csv").write_text("cust_name,zip,qty\nAda,1010,3\nBo,2020,4\n")
    (tmp_path / "depot.csv").write_text("Quantity,CustomerName,PostalCode\n5,Cy,3030\n7,Di,4040\n")
    return [str(tmp_path / "shop.csv"), str(tmp_path / "depot.csv")]


def partners(text):
    return {row["source_element"]: row["target_element"] for row in csv.DictReader(io.StringIO(text))}


EXPECTED = {"cust_name": "CustomerName", "zip": "PostalCode", "qty": "Quantity"}


def run(files, **environment):
    code = "import sys, matchui.cli; sys.exit(matchui.cli.main() or bool({'django', 'sklearn'} & set(sys.modules)))"
    command = [sys.executable, "-c", code, "match", *files, "--target", "depot"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)


def test_the_links_go_to_a_file(files, tmp_path, capsys):
    assert main(["match", *files, "--target", "depot", "-o", str(tmp_path / "out.csv")]) == 0
    assert partners((tmp_path / "out.csv").read_text()) == EXPECTED
    assert capsys.readouterr().out == ""


def test_without_the_model_matching_goes_on_and_says_so(files, tmp_path):
    done = run(files, HF_HUB_CACHE=str(tmp_path / "empty"), HF_HUB_OFFLINE="1")
    assert done.stderr.count("matched without embeddings") == 1
    assert partners(done.stdout) == EXPECTED


def test_the_model_is_read_from_a_named_folder(files, tmp_path):
    for name in (embeddings.TOKENIZER, embeddings.WEIGHTS):
        shutil.copy(hf_hub_download(embeddings.REPOSITORY, name, revision=embeddings.REVISION), tmp_path)
    done = run(files, MATCHUI_MODEL=str(tmp_path), HF_HUB_CACHE=str(tmp_path / "empty"), HF_HUB_OFFLINE="1")
    assert "without embeddings" not in done.stderr
    assert partners(done.stdout) == EXPECTED


def test_the_pinned_revision_is_used_though_the_hub_has_moved_on(files, tmp_path):
    cached = tmp_path / f"models--{embeddings.REPOSITORY.replace('/', '--')}"
    for name in (embeddings.TOKENIZER, embeddings.WEIGHTS):
        path = cached / "snapshots" / embeddings.REVISION / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(hf_hub_download(embeddings.REPOSITORY, name, revision=embeddings.REVISION))
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("0" * 40)
    assert "without embeddings" not in run(files, HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1").stderr


def test_a_named_folder_with_a_broken_model_is_refused(clubs, tmp_path):
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("half a download")
    with pytest.raises(InputError, match="cannot be loaded"):
        Reconciliation(clubs, model=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (lambda files: files[:1], "two schemas"),
        (lambda files: [*files, "--target", "mall"], "depot, shop"),
        (lambda files: [*files, "--method", "magic"], "auto"),
        (lambda files: [*files, "--model", f"{files[0]}.d"], "does not hold both"),
        (lambda files: [*files, "-o", files[0]], "one of the schemas"),
        (lambda files: [*files, "-o", f"{files[0]}.d/out.csv"], "no folder"),
    ],
)
def test_bad_input_exits_2_with_its_cause(files, capsys, arguments, cause):
    assert main(["match", *arguments(files)]) == 2
    assert cause in capsys.readouterr().err


def test_the_purchase_orders_are_matched_well(shared_data):
    benchmark = read_benchmark(shared_data, "purchase-order")
    _, _, f1 = benchmark.score(Reconciliation(benchmark.network.schemas).links())
    assert f1 > 0.75
