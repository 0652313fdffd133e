import os


def test_a_failed_download_is_reported_in_pips_words(cloze, tmp_path):
    no_packages = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    run = cloze("install_kenlm", env=no_packages, fails=True)
    assert "error: pip could not prepare kenlm" in run.err
    assert "No matching distribution found for kenlm" in run.err
    assert run.out == ""
