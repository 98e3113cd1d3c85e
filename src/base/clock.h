#pragma once

// Seconds on a clock that never goes back. It serves timing and pacing; no state may depend on it.
double tg_seconds(void);
