//! `compare` with any number of players.

use serde_json::Value;

use crate::harness::Desk;

const GAME: &str = "--preset greedy --height 4 --steps 2";

fn column(result: &Value, field: &str) -> Vec<Value> {
    result["ranking"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn players_are_ranked_by_the_figures_that_they_get_in_pairs() {
    let desk = Desk::new();
    let all = desk.json(&format!("compare lee dt20 dt20,preview=1,beam=4 dt20 {GAME}"));
    assert_eq!(column(&all, "player"), ["dt20,preview=1,beam=4", "dt20", "dt20", "lee"]);
    assert_eq!(column(&all, "side"), [2, 1, 3, 0]);
    assert_eq!(column(&all, "beats_next"), [true.into(), false.into(), true.into(), Value::Null]);
    let pair = desk.json(&format!("compare lee dt20 {GAME}"));
    assert_eq!(column(&all, "ci95")[2..], [pair["b"]["ci95"].clone(), pair["a"]["ci95"].clone()]);
    assert_eq!(column(&pair, "player"), ["dt20", "lee"]);
    desk.refuses("compare dt20", "at least two players");
}

#[test]
fn the_table_names_what_is_too_close_and_repeats_on_other_threads() {
    let desk = Desk::new();
    let text = desk.text(&format!("compare lee dt10 dt20 {GAME}"));
    let again = desk.text(&format!("{} --threads 3", text.split("Repeat with: ").nth(1).unwrap()));
    for text in [text, again] {
        assert!(text.contains("   3        4.98  3.90 to 6.37  played "), "{text}");
        assert!(text.contains("  lee\nToo close to call: ranks 1 and 2"), "{text}");
    }
}

#[test]
fn a_grid_has_a_side_for_each_choice_and_its_plot_names_them() {
    let desk = Desk::new();
    desk.write("a|b<.txt", desk.read("weights-v1.txt"));
    let result = desk
        .json(&format!("compare 'lee|dt20,preview=1,beam=2|3,2' 'a|b<.txt,seed=0|1' {GAME} --plot life.svg"));
    let mut rows = result["ranking"].as_array().unwrap().clone();
    rows.sort_by_key(|row| row["side"].as_u64());
    let names = Vec::from_iter(rows.iter().map(|row| row["player"].as_str().unwrap()));
    assert_eq!(names[..3], ["lee,preview=1,beam=2", "lee,preview=1,beam=3,2", "dt20,preview=1,beam=2"]);
    assert_eq!(names[4..], ["a|b<.txt,seed=0", "a|b<.txt,seed=1"]);
    assert_eq!(
        rows[3]["ci95"],
        desk.json(&format!("compare dt20,preview=1,beam=3,2 lee {GAME}"))["a"]["ci95"]
    );
    assert_eq!(column(&desk.json(result["command"].as_str().unwrap()), "ci95"), column(&result, "ci95"));
    let plot = desk.read_text("life.svg");
    assert!(plot.contains("a|b&lt;.txt,seed=1") && plot.matches("<circle").count() == 6);

    desk.refuses("compare 'dt20,preview=0|x'", "`dt20,preview=x`");
    desk.refuses(
        "compare 'dt20,seed=1|2|3|4|5|6|7,height=4|5|6|7|8|9|10,beam=1|2|3|4|5|6'",
        "256 sides at most",
    );
    desk.refuses("compare weights-v1.txt lee --plot weights-v1.txt", "weights-v1.txt");
}

#[test]
fn a_plot_is_refused_while_another_job_has_its_file() {
    let desk = Desk::new();
    let lock = std::fs::File::create(desk.path(".life.svg.quadrop-lock")).unwrap();
    lock.lock().unwrap();
    desk.refuses(&format!("compare lee dt20 {GAME} --plot life.svg"), "in use by another running job");
}

#[cfg(unix)]
#[test]
fn the_ranking_is_printed_even_if_its_plot_cannot_be_saved() {
    let desk = Desk::new();
    let output = desk.run_limited("-f 0", &format!("compare lee dt20 {GAME} --plot life.svg"));
    assert!(
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stdout).contains("A / B"),
        "{output:?}"
    );
}

#[test]
fn a_file_whose_path_looks_like_settings_is_the_model() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("lr=0.1,seed=2")).unwrap();
    desk.write("lr=0.1,seed=2/w.txt", desk.read("weights-v1.txt"));
    let sides = "lr=0.1,seed=2/w.txt weights-v1.txt lr=0.1,seed=2/w.txt,seed=7,beam=4,2";
    let mut rows = desk.json(&format!("compare {sides} {GAME}"))["ranking"].as_array().unwrap().clone();
    rows.sort_by_key(|row| row["side"].as_u64());
    assert_eq!(rows[0]["pieces"], rows[1]["pieces"]);
    assert_eq!([0, 1, 2].map(|side| rows[side]["settings"]["seed"].as_u64().unwrap()), [0, 0, 7]);
}

#[test]
fn a_name_stays_text_in_a_spreadsheet() {
    let desk = Desk::new();
    desk.write("=SUM(1,2).txt", desk.read("weights-v1.txt"));
    let csv = desk.text(&format!("compare '=SUM(1,2).txt' lee {GAME} --csv"));
    assert!(
        csv.starts_with("rank,player,mean_lines,ci95_low,ci95_high,") && csv.lines().count() == 3,
        "{csv}"
    );
    assert!(csv.contains(",\"'=SUM(1,2).txt\","), "{csv}");
}
