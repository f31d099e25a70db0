// The whole C++ interface.
#pragma once

#include "bitassay/audit.h"
#include "bitassay/engine_source.h"
#include "bitassay/error.h"
#include "bitassay/formats.h"
#include "bitassay/output_file.h"
#include "bitassay/report.h"
#include "bitassay/run.h"
#include "bitassay/simd.h"
#include "bitassay/train.h"
#include "bitassay/windows.h"
