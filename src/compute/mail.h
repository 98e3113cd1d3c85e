// How the groups of a tile with legs renew one another's halos; shaders/compute/mail.glsl has the protocol.
#pragma once

#include "compute/fused.h"

typedef struct tg_mailbox {
  GLuint buffer;
  uint32_t rounds; // of mail, over all dispatches so far; their pattern repeats after four
} tg_mailbox;

// Words that one thread's block takes in the mail.
int tg_mail_words(const tg_run *run, const tg_shape *shape);

size_t tg_mail_bytes(const tg_run *run, const tg_shape *shape);

// Appends shaders/compute/mail.glsl and the two functions that it declares.
void tg_mail_write(tg_draft *draft, const tg_run *run, const tg_shape *shape);

// Gives the mailbox its buffer, unless it has one.
bool tg_mailbox_prepare(tg_device *device, tg_mailbox *mailbox, size_t bytes, tg_error *error);
