def test_recorded_play_has_one_hash_on_every_back_end(twingrid):
    recording = twingrid.root / "fixtures/pool-play.txt"
    result = twingrid.json("--readback-compare", "pool", "--replay", recording)
    alone = twingrid.json("run", "--replay", recording, "--backend", "cpu")["hash"]
    assert [(run["steps"], run["hash"]) for run in result["runs"]] == [(2000, alone)] * 2
    untouched = twingrid.json("run", "pool", "--size", "96x64", "--steps", 2000, "--backend", "cpu")
    assert alone != untouched["hash"]
