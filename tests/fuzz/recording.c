#include "io/recording.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  tg_recording recording;
  tg_error error = {0};
  if (!tg_recording_parse(bytes, size, "fuzz", &recording, &error)) {
    require_reason(&error);
    return 0;
  }
  uint64_t step = 0;
  for (int i = 0; i < recording.input_count; i++) {
    const tg_recorded_input *recorded = &recording.inputs[i];
    require(recorded->input.step >= step && recorded->input.step <= recording.steps);
    require(recorded->input.kind == TG_INPUT_RESET || recorded->name);
    step = recorded->input.step;
  }
  tg_recording_free(&recording);
  return 0;
}
