use krmgen_yaml::{Error, MAX_BYTES, MAX_DEPTH, parse, read, to_line, to_string};
use serde_json::json;

#[test]
fn paths_have_lines() {
    let documents = parse("---\n---\n# note\nspec:\n  rules:\n  - a: 1\n  - a: 2\n    b: x\n").unwrap();
    let [document] = documents.as_slice() else { panic!("empty documents count") };
    assert_eq!(document.line("spec"), 4);
    assert_eq!(document.line("spec.rules[1].b"), 8);
    assert_eq!(document.line("spec.rules[1].absent"), 7);
}

#[test]
fn encodings_and_line_ends_do_not_matter() {
    let text = "\u{feff}a: é\r\nb:\r\n  - 1\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16, "{\n\t\"a\": \"é\",\n\t\"b\": [1]\n}".as_bytes()] {
        assert_eq!(read(bytes).unwrap()[0].value, json!({"a": "é", "b": [1]}));
    }
}

#[test]
fn scalars_mean_what_they_do_to_kubectl() {
    let value = &parse("a: &x {b: yes, c: '1', 5: 0644}\nd: {<<: *x, e: null}").unwrap()[0].value;
    assert_eq!(value["d"], json!({"b": true, "c": "1", "5": 420, "e": null}));
}

#[test]
fn a_repeated_key_is_refused_with_its_line() {
    assert_eq!(parse("a: 1\nb: 2\na: 3\n").unwrap_err().line(), Some(3));
}

#[test]
fn limits_are_enforced() {
    assert!(matches!(read(" ".repeat(MAX_BYTES + 1).as_bytes()), Err(Error::TooLarge)));
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(parse(&nested(MAX_DEPTH)).is_ok());
    assert!(parse(&nested(MAX_DEPTH + 1)).is_err());
    let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    assert!(parse(&format!("a0: &a0 x\n{}", levels.collect::<Vec<_>>().concat())).is_err());
}

#[test]
fn written_text_reads_back_the_same() {
    let value =
        json!({"on": ["yes", "n", "010", "1e3", "null", "", " a", "a: b", "x\n  y\n", "# z", "1_0", "~"], "e": {}});
    assert_eq!(parse(&to_string(&value).unwrap()).unwrap()[0].value, value);
}

#[test]
fn a_member_is_written_on_one_line_that_reads_back() {
    assert_eq!(to_line("tug", &json!({"ref": true, "also": []})).unwrap(), "tug: {also: [], ref: true}");
    for text in ["", "no", "1", "a: b", "a, b", "{a}", "a\nb\n", "# a", " a ", &"long words ".repeat(30)] {
        for value in [json!(text), json!([text]), json!({text: {}})] {
            let line = to_line(text, &value).unwrap();
            assert!(!line.contains('\n'), "{line}");
            assert_eq!(parse(&line).unwrap()[0].value, json!({text: value}), "{line}");
        }
    }
}
