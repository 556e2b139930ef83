// encoding.h: the encoding of a profile, known by its first bytes. File names mean nothing.
#pragma once
#include "base/error.h"
#include "model/facts.h"

// Each magic number here is a u64 in the file's byte order.
#define MAGIC_INSTR_RAW_64 UINT64_C(0xff6c70726f667281)
#define MAGIC_INSTR_RAW_32 UINT64_C(0xff6c70726f665281)
#define MAGIC_INSTR_INDEXED UINT64_C(0x8169666f72706cff)
#define MAGIC_MEMPROF_RAW UINT64_C(0xff6d70726f667281)
#define MAGIC_PERF UINT64_C(0x32454c4946524550)

// Each is stored as a ULEB128.
#define MAGIC_SAMPLE_BINARY UINT64_C(0x5350524f463432ff)
#define MAGIC_SAMPLE_EXTENSIBLE UINT64_C(0x5350524f46343204)
#define MAGIC_SAMPLE_COMPACT UINT64_C(0x5350524f46343202)

// Each is a u32 in the file's byte order. GCC's AutoFDO files start as .gcda files do.
#define MAGIC_GCDA UINT32_C(0x67636461)
#define MAGIC_GCNO UINT32_C(0x67636e6f)
#define MAGIC_GCDA_STREAM UINT32_C(0x6763666e)

enum encoding {
	ENCODING_UNKNOWN,
	ENCODING_EMPTY,
	ENCODING_OTHER_TEXT, // The readers of text take it too, to say which line is wrong.
	ENCODING_INSTR_RAW,
	ENCODING_INSTR_INDEXED,
	ENCODING_INSTR_TEXT,
	ENCODING_SAMPLE_TEXT,
	ENCODING_SAMPLE_BINARY,
	ENCODING_SAMPLE_EXTENSIBLE,
	ENCODING_SAMPLE_COMPACT,
	ENCODING_SAMPLE_GCC,
	ENCODING_PERF,
	ENCODING_MEMPROF_RAW,
	ENCODING_MEMPROF_YAML,
	ENCODING_GCDA,
	ENCODING_TRACEFILE,
};

enum encoding detect_encoding(struct span bytes);

// KIND_UNKNOWN for the first three.
enum profile_kind detect_kind(enum encoding encoding);

bool detect_is_profile(struct span bytes);

// Whether there is nothing but white space and comment lines.
bool detect_is_blank(struct span bytes);

// Says what the bytes are, given that they are no profile of the wanted kind. Returns false.
bool detect_refuse(struct span bytes, enum profile_kind wanted, struct error *err);
