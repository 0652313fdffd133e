import csv
import json


def test_a_result_file_and_a_model_folder_agree(cloze, demo):
    model = f"again={demo.folder / demo.rows['Kneser-Ney']['model']}"
    result = json.loads(cloze("compare", "demo/demo.json", model, "--dataset=sample/questions", "--format=json").out)
    assert [each["accuracy"] for each in result["models"][:4]] == [row["accuracy"] for row in demo.rows.values()]
    (same,) = (pair for pair in result["pairs"] if (pair["first"], pair["second"]) == ("Kneser-Ney", "again"))
    assert (same["difference"], same["p_value"], same["overlap"]) == (0, 1, 100)
    other = cloze("compare", "demo/demo.json", "--dataset=sample/questions", "--split=train", fails=True)
    assert "answers to other questions" in other.err


def test_a_class_beside_a_users_own_arpa_file(cloze, demo):
    (cloze.folder / "quiz.txt").write_text("1. She ____ home.\nA. went B. blue\n2. It is ____ dog.\nA. an B. a\n1-2 AB")
    (cloze.folder / "class.csv").write_text("\ufeffName,Q1,Q2\nSecret,A,A\nP2,A,B\nP3,B,A\nP4,A,A\n")
    arguments = ["compare", demo.folder / demo.rows["Kneser-Ney"]["model"] / "model.arpa", "--dataset=quiz.txt"]
    rows = list(csv.DictReader(cloze(*arguments, "--pupils=class.csv", "--format=csv").out.splitlines()))
    assert [(row["Difficulty"], row["People's wrong option"]) for row in rows] == [("25.0", "B blue"), ("75.0", "A an")]
    text = cloze(*arguments, "--pupils=class.csv").out
    assert "People choose the key 50.0%" in text and "secret" not in text.lower()
