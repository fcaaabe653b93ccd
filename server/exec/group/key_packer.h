/* key_packer.h: packs group keys of known, small domains into as few 64-bit words as will hold them, so that a table
 * of many groups hashes, compares and moves one integer and not several strings. Text is numbered as it is met. */
#pragma once
#include "exec/operator.h"

typedef struct KeyPacker KeyPacker;

/* Says the form of the packed keys: the words, then the keys whose domains are unknown. NULL if there is nothing to
 * gain, or on failure. */
KeyPacker *key_packer_new(Runtime *runtime, const ValueDomain *domains, const Physical **physicals, size_t *key_count);

/* The result lasts as long as the lane's scratch memory. Any number of lanes may pack at once. */
MUST_USE const Vector *key_packer_pack(KeyPacker *packer, Lane *lane, const Vector *keys, size_t count);

/* Ends the packing. */
void key_packer_finish(KeyPacker *packer);

/* From flat packed keys. Text comes as dictionary vectors. */
MUST_USE bool key_packer_unpack(const KeyPacker *packer, Lane *lane, const Vector *packed, size_t count, Vector *keys);
