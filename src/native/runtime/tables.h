// ---- What a model is made of ----

typedef enum stage_kind {
  END,      // of a list of stages
  MAP,      // each cell computes its new values
  SUM,      // these three fold each output of all cells into one number
  LEAST,    //
  GREATEST, //
  SCATTER,  // each cell sends an amount to some cell of the target
  REPEAT,   // `run` gives the count of these two, which hold a `body`
  EVERY,
} stage_kind;

typedef struct stage {
  stage_kind kind;
  tg_compiled *run;
  int grid, outputs;
  const int *targets; // a field for each output
  const struct stage *body;
  int counter;                 // of a block: where its rounds in this step are counted
  int last;                    // an EVERY runs in the last of its steps, not the first
  int until;                   // the field of one cell that ends a REPEAT, or -1
  const char *const *failures; // why it may fail; the first is for running out of rounds
} stage;

typedef struct grid_row {
  int size[3];
} grid_row;

typedef struct field_row {
  const char *name;
  int grid;             // or -1 if nothing here uses the field
  int raw;              // it holds any 32 bits
  int carry;            // the field that holds its rounding error, or 0
  const stage *initial; // or else `data`, stretched to fit
  const float *data;
  int data_size[3];
} field_row;

typedef enum parameter_kind { FREE, SIZES_A_GRID, SETS_THE_TIME } parameter_kind;

typedef struct parameter_row {
  const char *name;
  float value;
  parameter_kind kind;
} parameter_row;
