import pytest

from spacy_linclass import save_pipeline


@pytest.mark.parametrize("name", ["", "new", "new/deeper"])
def test_a_failed_save_leaves_only_the_folders_that_were_there(nlp, tmp_path, name):
    nlp.meta["note"] = object()
    with pytest.raises(TypeError):
        save_pipeline(nlp, tmp_path / name)
    assert list(tmp_path.iterdir()) == []
