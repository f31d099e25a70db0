#pragma once

#include <string>

#include "bitassay/audit.h"
#include "json.h"

namespace bitassay::audit {

// Makes each entropy assessment in `saved` again, and compares. `path` is that of its file.
Verification verify_assessments(const reports::Json& saved, const std::string& path,
                                const VerifyOptions& options, const Catalog& catalog);

}  // namespace bitassay::audit
