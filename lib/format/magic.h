// magic.h: the first bytes of each binary encoding.
#pragma once

// Each is a u64 in the file's byte order.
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
