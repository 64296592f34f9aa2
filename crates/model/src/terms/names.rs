//! What the attacking and the scoring evaluators count. docs/versus.md defines each term.

macro_rules! terms {
    ($set:ident: $($term:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $set { $($term),* }

        impl $set {
            pub const NAMES: &[&str] = &[$($name),*];
        }
    };
}

terms! {
    AttackTerm:
    Attack "attack",
    SteeringFrames "steering_frames",
    ClearingFrames "clearing_frames",

    Single "single",
    Double "double",
    Triple "triple",
    Tetris "tetris",
    SpinMini "spin_mini",
    SpinSingle "spin_single",
    SpinDouble "spin_double",
    SpinTriple "spin_triple",
    ComboClear "combo_clear",
    WastedT "wasted_t",
    WastedI "wasted_i",
    BackToBack "back_to_back",
    Combo "combo",
    HeldT "held_t",
    HeldI "held_i",

    Notch "notch",
    SlotEmpty "slot_empty",
    SlotSingle "slot_single",
    SlotDouble "slot_double",
    SideSlotSingle "side_slot_single",
    SideSlotDouble "side_slot_double",
    SideSlotTriple "side_slot_triple",
    TotalHeight "total_height",
    MaxHeight "max_height",
    HighStack "high_stack",
    Danger "danger",
    Holes "holes",
    HoleRows "hole_rows",
    Overhangs "overhangs",
    Cover "cover",
    CoverRows "cover_rows",
    RowTransitions "row_transitions",
    ColumnTransitions "column_transitions",
    Bumpiness "bumpiness",
    Cliffs "cliffs",
    Pits "pits",
    WellRows "well_rows",
    DeepWellRows "deep_well_rows",
    WellAtWall "well_at_wall",
    WellByWall "well_by_wall",

    Wide "wide",
    WideCombo "wide_combo",
    WideComboThree "wide_combo_three",
    WideComboSix "wide_combo_six",
    WideRunning "wide_running",
    WideRows "wide_rows",
    WideCells "wide_cells",
    WideFloor "wide_floor",
    WideDanger "wide_danger",
    WideThree "wide_three",
    WideSplits "wide_splits",
    WideClutter "wide_clutter",
    WideHoles "wide_holes",
    WideBumpiness "wide_bumpiness",
    WideCliffs "wide_cliffs",
    WideTilt "wide_tilt",
    WideTop "wide_top",
}

terms! {
    ScoreTerm:
    Single "single",
    Double "double",
    Triple "triple",
    Tetris "tetris",
    LandingHeight "landing_height",

    Holes "holes",
    HoleRows "hole_rows",
    HoleRowGaps "hole_row_gaps",
    CoverRows "cover_rows",
    LidGaps "lid_gaps",
    RowTransitions "row_transitions",
    HoleRuns "hole_runs",
    WellCells "well_cells",
    WellCover "well_cover",
    WellCoverGaps "well_cover_gaps",
    ReadyRows "ready_rows",
    Ready "ready",
    TotalHeight "total_height",
    Spread "spread",
    Bumpiness "bumpiness",
    Cliffs "cliffs",
    Pits "pits",
    DeepPits "deep_pits",
    PitDepth "pit_depth",
    NoFlat "no_flat",
    NoStep "no_step",
    Rim "rim",

    Risk "risk",
    RiskHeadroom "risk_headroom",
    RiskMeanHeadroom "risk_mean_headroom",
    RiskHoleRows "risk_hole_rows",
    RiskHoleRuns "risk_hole_runs",
    RiskLidGaps "risk_lid_gaps",
    RiskWellCoverGaps "risk_well_cover_gaps",
    RiskCoverRows "risk_cover_rows",
    RiskTransitions "risk_transitions",
    RiskDeepPits "risk_deep_pits",
    RiskReady "risk_ready",
}
