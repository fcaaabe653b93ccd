/* s3_signature.h: AWS Signature Version 4. libcurl can sign too, but some of its versions get a space or a plus in
 * a query wrong, Debian 13's among them. */
#pragma once
#include "io/s3.h"

/* The SHA-256 of the bytes, in hexadecimal. */
MUST_USE const char *s3_digest(Context *cx, String bytes);

/* Adds the headers that authorise a request, as of now. The address must be in canonical form, as s3_address gives. */
MUST_USE bool s3_sign(Context *cx, const S3Options *options, const char *method, const char *address,
                      const char *body_digest, TextList *headers);
