// cuBLASLt is loaded at run time, so that the program starts on a machine without it.

#include "backend/cuda/nvidia/cublas.h"

#include <cublasLt.h>
#include <dlfcn.h>

#include <cstdint>
#include <memory>

#include "backend/cuda/runtime.h"
#include "core/fail.h"
#include "program/gpu_errors.h"

namespace quaver::cuda {
namespace {

void* symbol(const char* name) {
  static void* const library = [] {
    const std::string file = concat("libcublasLt.so.", CUBLAS_VER_MAJOR);
    void* opened = dlopen(file.c_str(), RTLD_NOW);
    if (opened == nullptr) opened = dlopen(("/usr/local/cuda/lib64/" + file).c_str(), RTLD_NOW);
    if (opened == nullptr)
      fail(ErrorCode::Device, "cannot load ", file, ": install cuBLAS, or add its folder to LD_LIBRARY_PATH");
    return opened;
  }();
  void* address = dlsym(library, name);
  if (address == nullptr) fail(ErrorCode::Device, "cuBLASLt lacks ", name);
  return address;
}

#define QUAVER_CUBLAS(name) reinterpret_cast<decltype(&(name))>(symbol(#name))

void require(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw OutOfGpuMemory(doing);
  fail(ErrorCode::Device, "cuBLASLt failed while ", doing, ": ", QUAVER_CUBLAS(cublasLtGetStatusString)(status));
}

// It lasts as long as the process.
cublasLtHandle_t handle() {
  static auto* const created = [] {
    cublasLtHandle_t made = nullptr;
    require(QUAVER_CUBLAS(cublasLtCreate)(&made), "starting");
    return made;
  }();
  return created;
}

template <class Object>
using Owned = std::unique_ptr<Object, cublasStatus_t (*)(Object*)>;

// Dense and column-major.
Owned<cublasLtMatrixLayoutOpaque_t> layout(cudaDataType type, int rows, int columns) {
  cublasLtMatrixLayout_t made = nullptr;
  require(QUAVER_CUBLAS(cublasLtMatrixLayoutCreate)(&made, type, rows, columns, rows), "describing a matrix");
  return {made, QUAVER_CUBLAS(cublasLtMatrixLayoutDestroy)};
}

Owned<cublasLtMatmulDescOpaque_t> describe(GemmType type) {
  cublasLtMatmulDesc_t made = nullptr;
  const cublasComputeType_t compute = type == GemmType::Tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
  require(QUAVER_CUBLAS(cublasLtMatmulDescCreate)(&made, compute, CUDA_R_32F), "describing a product");
  Owned<cublasLtMatmulDescOpaque_t> description(made, QUAVER_CUBLAS(cublasLtMatmulDescDestroy));
  const std::int32_t transposed = CUBLAS_OP_T;
  require(
      QUAVER_CUBLAS(cublasLtMatmulDescSetAttribute)(made, CUBLASLT_MATMUL_DESC_TRANSA, &transposed, sizeof transposed),
      "describing a product");
  return description;
}

Owned<cublasLtMatmulPreferenceOpaque_t> preferences() {
  cublasLtMatmulPreference_t made = nullptr;
  require(QUAVER_CUBLAS(cublasLtMatmulPreferenceCreate)(&made), "stating preferences");
  Owned<cublasLtMatmulPreferenceOpaque_t> owned(made, QUAVER_CUBLAS(cublasLtMatmulPreferenceDestroy));
  const auto set = [&](cublasLtMatmulPreferenceAttributes_t name, const auto& value) {
    require(QUAVER_CUBLAS(cublasLtMatmulPreferenceSetAttribute)(made, name, &value, sizeof value),
            "stating preferences");
  };
  set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{gemm_workspace_bytes()});
  // It would assume 256.
  for (const auto name : {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
    set(name, std::uint32_t{16});
  }
  return owned;
}

}  // namespace

std::size_t cublas_version() { return QUAVER_CUBLAS(cublasLtGetVersion)(); }

// NVIDIA's advice for Hopper and later.
std::size_t gemm_workspace_bytes() { return std::size_t{32} << 20; }

// Read as column-major, each of our arrays is transposed: sums (outputs x rows) = weights (depth x outputs)' * inputs.
void gemm(const Queue& queue, const Gemm& product) {
  const cudaDataType type = product.type == GemmType::Bf16 ? CUDA_R_16BF : CUDA_R_32F;
  const auto description = describe(product.type);
  const auto weights = layout(type, product.depth, product.outputs);
  const auto inputs = layout(type, product.depth, product.rows);
  const auto sums = layout(CUDA_R_32F, product.outputs, product.rows);

  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  require(QUAVER_CUBLAS(cublasLtMatmulAlgoGetHeuristic)(handle(), description.get(), weights.get(), inputs.get(),
                                                        sums.get(), sums.get(), preferences().get(), 1, &best, &found),
          "choosing an algorithm");
  if (found == 0) {
    fail(ErrorCode::Device, "cuBLASLt has no algorithm for ", product.rows, " x ", product.depth, " x ",
         product.outputs);
  }
  const float alpha = 1;
  const float beta = product.accumulate ? 1 : 0;
  require(
      QUAVER_CUBLAS(cublasLtMatmul)(handle(), description.get(), &alpha, product.weights, weights.get(), product.inputs,
                                    inputs.get(), &beta, product.sums, sums.get(), product.sums, sums.get(), &best.algo,
                                    product.workspace, gemm_workspace_bytes(), queue.get<CUstream_st>()),
      "multiplying");
}

}  // namespace quaver::cuda
