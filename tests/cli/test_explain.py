from tests.toy import PROBE


def test_explaining_a_categorizer(linclass):
    linclass("train tickets.csv model")
    assert linclass("explain model", "on opera").out.startswith("arts leads ")
    assert linclass("explain model --label sport", "on opera").out.startswith("sport trails arts")
    top = linclass("explain model --label sport --top 40").out
    assert "lower=golf" in top and "arts" not in top
    assert "only arts, science" in linclass("explain model x --label art", fails=True).err


def test_explaining_a_tagger(linclass):
    linclass("train mails model")
    assert '"4 pm" is time, with ' in linclass("explain model", PROBE).out
    assert linclass("explain model --at Opera", PROBE).out.startswith('"opera" is not tagged.')
    assert "whole tokens" in linclass("explain model --at oper", PROBE, fails=True).err
    assert linclass("explain model mails/00.txt --html").out.count('class="explanation"') == 2
    assert "--at" in linclass("explain model talk").err
