use serde_json::json;

use super::*;

fn documents(text: &str) -> Value {
    parse(text).unwrap().iter().map(Node::to_json).collect()
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let cases = [
        "a: 1\n---\nb: 北京\n",
        "\u{feff}a: 1\r\n---\r\nb: 北京\r\n",
        "# fleet\n---\n---\na: 1 # one\n---\n# nothing\n---\nb: \"北京\"\n...\n---\n",
        "{\n\t\"a\":1\n}\n---\n{\"b\": \"\\u5317\\u4eac\"}",
    ];
    for text in cases {
        assert_eq!(documents(text), json!([{"a": 1}, {"b": "北京"}]), "{text:?}");
    }
    assert_eq!(documents(""), json!([]));
    assert_eq!(documents("a: |\r\n  x\r\n  y\r\n"), json!([{"a": "x\ny\n"}]));
    assert_eq!(documents(r#"["\ud83d\ude00", "a\/b"]"#), json!([["😀", "a/b"]]));
}

#[test]
fn only_unmistakable_scalars_are_numbers_or_booleans() {
    let typed = documents("[3, -2, 0.5, 1e3, true, False, null, ~, !!int '7']");
    assert_eq!(typed, json!([[3, -2, 0.5, 1000.0, true, false, null, null, 7]]));
    for text in ["yes", "no", "on", "off", "0123", "0x1F", "1.2.3", "22:22", ".inf", "123456789012345678901"]
    {
        assert_eq!(documents(&format!("a: {text}")), json!([{"a": text}]));
    }
    assert_eq!(documents("['3', !!str 4, '']"), json!([["3", "4", ""]]));
}

#[test]
fn numbers_and_keys_keep_their_written_form() {
    let document = parse("version: 1.30\n1.10: a\nnull: b\n").unwrap().remove(0);
    assert_eq!(document.get("version").unwrap().text(), Some("1.30"));
    assert_eq!(document.get("1.10").unwrap().text(), Some("a"));
    assert_eq!(document.get("null").unwrap().text(), Some("b"));
}

#[test]
fn own_keys_outrank_merged_ones_and_earlier_merges_outrank_later_ones() {
    let text = "one: &one {a: 1, b: 1}\ntwo: &two {b: 2, c: 2}\nboth: {a: 0, <<: [*one, *two]}\ncopy: *two";
    let document = &documents(text)[0];
    assert_eq!(document["both"], json!({"a": 0, "b": 1, "c": 2}));
    assert_eq!(document["copy"], document["two"]);
}

#[test]
fn pointers_lead_to_lines() {
    let text = "a: 1\n---\nspec:\n  zones:\n    - x\n    - y\n  labels:\n    k8s.io/~role:\n      web\n";
    let document = parse(text).unwrap().remove(1);
    let cases = [
        ("", 3),
        ("/spec/zones", 4),
        ("/spec/zones/1", 6),
        ("/spec/zones/9/a", 4),
        ("/spec/labels/k8s.io~1~0role", 8),
    ];
    for (pointer, line) in cases {
        assert_eq!(document.line_of(pointer), line, "{pointer}");
    }
}

#[test]
fn errors_name_line_and_cause_and_never_quote_the_text() {
    let cases = [
        ("hunter2: 1\nb: 2\nhunter2: 3", 3, "already set on line 1"),
        ("a: 1\nb: \"hunter2", 2, "unclosed quote"),
        ("a: 1\nb: *hunter2", 2, "unknown anchor"),
        ("a: !hunter2", 1, "tags are not supported"),
        ("a: @hunter2", 1, "put the value in quotes"),
        ("a: {{hunter2}}", 1, "a key must be text"),
        ("a:\n  <<: hunter2", 2, "takes a map"),
        ("a: &hunter2 [*hunter2]", 1, "its own anchor"),
    ];
    for (text, line, cause) in cases {
        let error = parse(text).unwrap_err();
        assert_eq!(error.line, Some(line), "{error}");
        assert!(error.message.contains(cause) && !error.message.contains("hunter2"), "{error}");
    }
}

#[test]
fn alias_bombs_and_deep_nesting_are_refused() {
    let chain = |links: usize, copies: usize| -> String {
        let link = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(copies));
        std::iter::once("a0: &a0 x\n".to_owned()).chain((1..links).map(link)).collect()
    };
    let cases = [
        (chain(12, 9), "too much data"),
        (format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(1000)), "too much data"),
        (chain(100, 1), "levels deep"),
        ("[".repeat(100) + &"]".repeat(100), "levels deep"),
        ("- ".repeat(100_000), "levels deep"),
    ];
    for (text, cause) in cases {
        let error = parse(&text).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn a_large_stream_with_anchors_fits_the_allowance() {
    let labels: String = (0..24).map(|n| format!("  example.com/label-{n}: {}\n", "v".repeat(44))).collect();
    let document =
        format!("---\nlabels: &labels\n{labels}spec:\n  tags: *labels\n  node_labels: {{<<: *labels}}\n");
    let stream = document.repeat(5000);
    assert!(stream.len() > 8 << 20);
    let parsed = parse(&stream).unwrap();
    assert_eq!(parsed.len(), 5000);
    assert_eq!(parsed[4999].line_of("/spec/tags"), 4999 * 29 + 28);
}
