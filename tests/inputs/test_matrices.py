"""The same numbers in every layout and spelling, and the faults that are refused."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from omicstrata.errors import InputError
from omicstrata.inputs import delimited
from omicstrata.inputs.grid import take_in_place
from omicstrata.inputs.matrix import Matrix, load_matrix, save_matrix
from omicstrata.inputs.views import read_view

SAMPLES = ["S1", "S2", "S3"]
GENES = ["EGFR", "KRT5", "TP53", "ZNF12"]
VALUES = np.array([[1.5, 2.25, -3], [40, np.nan, 6.5], [0.125, 8, 9], [1234.5, 0, 1e-3]], np.float32)
PLAIN = (
    "gene\tS1\tS2\tS3\nEGFR\t1.5\t2.25\t-3\nKRT5\t40\tNA\t6.5\nTP53\t0.125\t8\t9\nZNF12\t1234.5\t0\t1e-3\n"
)
HEADER, *BODY = PLAIN.splitlines()
FRAME = pd.DataFrame(VALUES, GENES, SAMPLES)


def table(header, row="{id}\t{values}", above="", below=""):
    split = (line.split("\t", 1) for line in BODY)
    rows = [
        row.format(id=id, values=values, i=i + 1, calls=values.replace("\t", "\tP\t") + "\tA")
        for i, (id, values) in enumerate(split)
    ]
    return above + "\n".join([header, *rows]) + "\n" + below


def zipped(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("matrix.tsv", text)
    return buffer.getvalue()


LAYOUTS = {
    "plain": PLAIN,
    "commas": PLAIN.replace("\t", ","),
    "spaces": PLAIN.replace("\t", " "),
    "aligned": PLAIN.replace("\t", "    "),
    "padded": PLAIN.replace("\t", " , "),
    "decimal commas": PLAIN.replace("\t", ";").replace(".", ","),
    "quoted decimal commas": "".join(
        '"' + '","'.join(line.split("\t")) + '"\n' for line in PLAIN.replace(".", ",").splitlines()
    ),
    "thousands": PLAIN.replace("1234.5", "1,234.5"),
    "unicode minus": PLAIN.replace("\t-3", "\t−3"),
    "windows": ("\ufeff" + PLAIN.replace("\n", "\r\n")),
    "old mac": PLAIN.replace("\n", "\r"),
    "doubled line ends": PLAIN.replace("\n", "\r\r\n"),
    "utf-16": PLAIN.encode("utf-16"),
    "no last line end": PLAIN.rstrip(),
    "trailing tabs": PLAIN.replace("\n", "\t\t\n"),
    "title and footnote": table(
        HEADER, above="Table S1\n\n# made in 2020\n", below="\t\t\t\nSource: our study\n"
    ),
    "total": PLAIN + "Total\t1\t2\t3\n",
    "row of classes": PLAIN + "class\t0\t0\t1\n",
    "header again": "\n".join([HEADER, *BODY[:2], HEADER, *BODY[2:]]),
    "gzip": gzip.compress(PLAIN.encode()),
    "bzip2": bz2.compress(PLAIN.encode()),
    "xz": lzma.compress(PLAIN.encode()),
    "zip": zipped(PLAIN),
    "transposed": FRAME.T.to_csv(),
    "transposed with labels": FRAME.T.assign(subtype=[1, 2, 1], note=list("abc")).to_csv(),
    "shuffled": FRAME.iloc[[2, 0, 3, 1], [1, 2, 0]].to_csv(),
    "write.table": table('"S1"\t"S2"\t"S3"', '"{id}"\t{values}').replace("\t", " "),
    "write.csv": table('""\t"S1"\t"S2"\t"S3"', '"{id}"\t{values}').replace("\t", ","),
    "row numbers": table("\tgene\tS1\tS2\tS3", "{i}\t{id}\t{values}"),
    "description": table("gene\tfull name\tS1\tS2\tS3", '{id}\t"a kinase\t of sorts"\t{values}').replace(
        "\t", ","
    ),
    "xena": table("sample\tS1\tS2\tS3"),
    "firehose": table("Hybridization REF\tS1\tS2\tS3\ngene_id\tcount\tcount\tcount", "{id}|{i}\t{values}"),
    "gistic": table("Gene Symbol\tLocus ID\tCytoband\tS1\tS2\tS3", "{id}\t{i}\tXp11.2\t{values}"),
    "cbioportal": table("Hugo_Symbol\tEntrez_Gene_Id\tS1\tS2\tS3", "{id}\t{i}\t{values}"),
    "featurecounts": table(
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\tS1\tS2\tS3", "{id}\t1\t5\t9\t+\t{i}\t{values}"
    ),
    "gct 1.2": table("NAME\tDescription\tS1\tS2\tS3", "{id}\t{i}\t{values}", above="#1.2\n4\t3\n"),
    "gct 1.3": table(
        "id\tscore\tS1\tS2\tS3\ndose\tna\t1\t2\t3", "{id}\t{i}\t{values}", above="#1.3\n4\t3\t1\t1\n"
    ),
    "res": table("Description\tAccession\tS1\t\tS2\t\tS3\n\tone\t\ttwo\t\tthree\n4", "text\t{id}\t{calls}"),
    "calls": table(
        "Gene Description\tGene Accession Number\tS1\tcall\tS2\tcall\tS3\tcall", "text\t{id}\t{calls}"
    ),
    "de souto": table("\tS1\tS2\tS3\n\tALL\tALL\tAML"),
    "geo": table(
        '"ID_REF"\t"S1"\t"S2"\t"S3"',
        above='!Series_title\t"5" tall"\n\n!Sample_title\t"a"\t"b"\t"c"\n!series_matrix_table_begin\n',
        below="!series_matrix_table_end\n",
    ),
    "long": FRAME.rename_axis(index="Hugo_Symbol", columns="Sample_Id").stack().rename("Value").to_csv(),
}


def assert_is_the_example(view):
    assert (view.matrix.samples, view.matrix.features) == (SAMPLES, GENES)
    assert view.matrix.values.dtype == np.float32
    assert_array_equal(view.matrix.values, VALUES.T)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_matrix(write, layout):
    assert_is_the_example(read_view([write(LAYOUTS[layout])]))


@pytest.mark.parametrize(
    "frame", [FRAME, FRAME.T, FRAME.astype(float).reset_index(names="gene").iloc[[3, 0, 2, 1]]]
)
@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_parquet_and_excel(tmp_path, frame, suffix):
    path = tmp_path / f"matrix.{suffix}"
    (frame.to_parquet if suffix == "parquet" else frame.to_excel)(path)
    assert_is_the_example(read_view([path]))
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="cut off or damaged"):
        read_view([path])


FAULTS = {
    "": "is empty",
    "\n\t\t\n": "is empty",
    HEADER: "no rows of values",
    PLAIN[:-8]: "line 5: has 2 cells",
    PLAIN.replace("\t8\t", "\t8\t7\t"): "line 4: has 5 cells",
    PLAIN.replace("\t8\t", "\teight\t"): "line 4, column 'S2': 'eight' is not a number",
    PLAIN.replace("\t1.5\t", "\t<LOD\t"): "line 2, column 'S1': '<LOD' is not a number",
    PLAIN.replace("\t8\t", "\t8,5\t"): "line 4, column 'S2': '8,5' may have decimals or thousands",
    "gene\tS1\tS2\nTP53\t1,234\t567\n": "'1,234' may have decimals or thousands",
    "gene;S1;S2\nTP53;1.234;567\n": "'1.234' may have decimals or thousands",
    PLAIN.replace("S3", "S1"): "'S1' occurs more than once",
    PLAIN.replace("S2", ""): "sample 2 has values but no id",
    "\n".join(BODY): "where the header should be",
    "id\ta\tb\nc\t1\t2\nd\t3\t4\n": "set the view's `orientation`",
    LAYOUTS["gct 1.2"].replace("4\t3", "5\t3", 1): "announces 5 rows and has 4",
    LAYOUTS["geo"].replace("!series_matrix_table_end\n", ""): "cut off",
    gzip.compress(PLAIN.encode())[:-12]: "cut off or damaged",
    PLAIN.replace("S1", "Sé").encode("cp1252"): "not UTF-8",
    "<!DOCTYPE html><p>Not found": "a web page",
    "3 2 1\n# a b\n0 0 1\n": "a CLS file",
    "patient\tos_days\tos_event\nP1\t5\t1\n": "a clinical table",
    "Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\nTP53\tSilent\tS1\n": "mutations",
    "sample\tlabel\nS1\ta\nS2\tb\n": "no columns of numbers",
}


@pytest.mark.parametrize("content", FAULTS, ids=FAULTS.values())
def test_a_fault_is_one_line_that_names_the_file(write, content):
    path = write(content)
    with pytest.raises(InputError, match=FAULTS[content]) as caught:
        read_view([path])
    assert str(caught.value).startswith(str(path))
    assert "\n" not in str(caught.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_view([tmp_path / "absent.tsv"])


def test_infinities_become_gaps_and_empty_rows_are_kept(write):
    view = read_view([write("gene\tS1\tS2\tS3\nA\t-Inf\t1e99\t\nB\t2\t2\t\nC\t\t\t\n")])
    assert_array_equal(view.matrix.values, [[np.nan, 2, np.nan], [np.nan, 2, np.nan], [np.nan] * 3])
    assert any("2 infinite values" in note for note in view.notes)


@pytest.mark.parametrize("text", ["gene\tP7\nA\t1.5\nB\t2\n", '"P7"\n"A" 1.5\n"B" 2\n', "A\t1.5\nB\t2\n"])
def test_a_single_sample(write, text):
    view = read_view([write(text, "P7.txt")])
    assert view.matrix.samples == ["P7"]
    assert_array_equal(view.matrix.values, [[1.5, 2]])


def test_numeric_sample_ids_and_rows_without_ids(write):
    assert read_view([write(table("gene\t7\t8\t10"))]).matrix.samples == ["10", "7", "8"]
    assert read_view([write(table("mass\tS1\tS2\tS3", "{i}.5\t{values}"))]).matrix.samples == SAMPLES
    view = read_view([write(table("S1\tS2\tS3", "{values}"))])
    assert view.matrix.features == ["1", "2", "3", "4"]
    assert_array_equal(view.matrix.values, VALUES.T)


def test_a_blank_symbol_falls_back_on_the_entrez_id(write):
    view = read_view([write("Hugo_Symbol\tEntrez_Gene_Id\tS1\tS2\nTP53\t7157\t1\t2\n\t99\t3\t4\n\t\t5\t6\n")])
    assert view.matrix.features == ["99", "TP53"]


@pytest.mark.parametrize("seed", range(12))
def test_blocks_agree_with_a_naive_reader(write, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 200)
    n, delimiter = int(rng.integers(1, 9)), "\t,;"[seed % 3]
    forms = ["{:.2f}", "{:.0f}", "{:.3e}", "{:+.1f}", " {:.1f} ", '"{:.2f}"', "", "NA", "null", "NaN"]
    cells = [[rng.choice(forms).format(value) for value in row] for row in rng.normal(0, 9, (200, n))]
    lines = [
        delimiter.join([f"g{i:03d}", *row]) + "\n" * rng.choice([1] * 30 + [2]) for i, row in enumerate(cells)
    ]
    text = delimiter.join(["gene", *(f"s{j}" for j in range(n))]) + "\n" + "".join(lines)
    expected = [
        [np.nan if cell in ("", "NA", "null") else float(cell.strip('"')) for cell in row] for row in cells
    ]
    view = read_view([write(text.replace(".", ",") if delimiter == ";" else text)])
    assert_array_equal(view.matrix.values.T, np.float32(expected))

    with pytest.raises(InputError, match=f"line {text.count(chr(10)) + 1}, column 's0'"):
        read_view([write(text + delimiter.join(["last", *"x" * n]))])


def test_decimal_commas_that_begin_late(write, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 50)
    text = "gene;S1;S2\n" + "".join(f"g{i};0;1\n" for i in range(200)) + "last;0,5;12,25\n"
    assert_array_equal(read_view([write(text)]).matrix.values[:, -1], [0.5, 12.25])


@pytest.mark.parametrize("seed", range(10))
def test_taking_in_place_is_indexing(seed):
    rng = np.random.default_rng(seed)
    values = rng.random((30, 7), np.float32)
    rows, columns = (rng.permutation(size)[: rng.integers(1, size + 1)].tolist() for size in values.shape)
    expected = values[rows][:, columns]
    taken = take_in_place(values, rows, columns)
    assert_array_equal(taken, expected)
    assert np.shares_memory(taken, values)


@pytest.mark.parametrize(("shape", "corner"), [((3, 40), "feature"), ((40, 3), "sample")])
@pytest.mark.parametrize("order", "CF")
def test_a_saved_matrix_comes_back(tmp_path, monkeypatch, shape, corner, order):
    monkeypatch.setattr("omicstrata.storage.GROUP_CELLS", 50)
    values = np.asarray(np.random.default_rng(0).random(shape), np.float32, order)
    values[1, 2] = np.nan
    ids = [[f"{kind}{i}" for i in range(size)] for kind, size in zip("sf", shape, strict=True)]
    saved = Matrix(values, *ids, chromosomes=["X"] + [""] * (shape[1] - 1))
    save_matrix(tmp_path / "view.parquet", saved, {})
    loaded = load_matrix(tmp_path / "view.parquet")
    assert_array_equal(loaded.values, values)
    assert (loaded.samples, loaded.features, loaded.chromosomes) == (*ids, saved.chromosomes)
    assert pd.read_parquet(tmp_path / "view.parquet").columns[0] == corner


def test_a_matrix_is_loaded_in_strips_even_if_a_sample_is_named_like_the_corner(tmp_path, monkeypatch):
    monkeypatch.setattr("omicstrata.inputs.matrix.STRIP_CELLS", 1)
    values = np.random.default_rng(0).random((37, 50), np.float32)
    samples = ["feature", *map(str, range(36))]
    save_matrix(tmp_path / "view.parquet", Matrix(values, samples, [f"g{j}" for j in range(50)]))
    loaded = load_matrix(tmp_path / "view.parquet")
    assert_array_equal(loaded.values, values)
    assert loaded.samples == samples
