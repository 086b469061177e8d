#include "backend/cuda/runtime.h"

#include <algorithm>

#include "backend/cuda/nvidia/check.h"
#include "backend/cuda/nvidia/cublas.h"
#include "core/fail.h"
#include "program/gpu_errors.h"

namespace quaver::cuda {
namespace {

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0), "asking about the GPU");
  return value;
}

std::string version_text(int version) { return concat(version / 1000, '.', version % 1000 / 10); }

// Nothing can be done about a failure to release, which is also what every call gives once the process is exiting.
template <class Kind, class Object>
Kind own(Object* object, cudaError_t (*release)(Object*)) {
  return {std::shared_ptr<Object>(object, [release](Object* released) { static_cast<void>(release(released)); })};
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // clears it, unless it has spoilt the context
  if (status == cudaErrorMemoryAllocation) throw OutOfGpuMemory(doing);
  fail(ErrorCode::Device, "CUDA failed while ", doing, ": ", cudaGetErrorString(status));
}

void allow_all_shared_memory(const void* kernel) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
        "raising a kernel's shared memory");
}

GpuInfo open_gpu() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "asking for the driver's version");
  if (driver == 0) throw NoGpu("no NVIDIA driver is installed");
  if (driver / 1000 < CUDART_VERSION / 1000) {
    fail(ErrorCode::Device, "the NVIDIA driver is for CUDA ", version_text(driver),
         ", but this build needs one for CUDA ", CUDART_VERSION / 1000, "; update it, or build with an older toolkit");
  }
  int count = 0;
  const cudaError_t counted = cudaGetDeviceCount(&count);
  if (counted == cudaErrorNoDevice) throw NoGpu("the NVIDIA driver shows none");
  check(counted, "looking for a GPU");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0), "asking about the GPU");
  if (properties.major < 8) {
    fail(ErrorCode::Device, "the ", properties.name, " has compute capability ", properties.major, '.',
         properties.minor, ", but Quaver needs 8.0 (Ampere) or later");
  }
  return {.name = properties.name,
          .versions = concat("driver ", version_text(driver), ", cuBLASLt ", cublas_version()),
          .shared_bytes = static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin))};
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return free;
}

Memory allocate(std::size_t bytes) {
  void* address = nullptr;
  check(cudaMalloc(&address, std::max<std::size_t>(bytes, 1)), concat("allocating ", bytes >> 20, " MiB").c_str());
  return own<Memory>(address, cudaFree);
}

Memory allocate_pinned(std::size_t bytes) {
  void* address = nullptr;
  check(cudaMallocHost(&address, std::max<std::size_t>(bytes, 1)), "pinning host memory");
  return own<Memory>(address, cudaFreeHost);
}

Queue make_queue(bool urgent) {
  int least = 0;
  int greatest = 0;
  check(cudaDeviceGetStreamPriorityRange(&least, &greatest), "asking for stream priorities");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? greatest : least), "making a stream");
  return own<Queue>(stream, cudaStreamDestroy);
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "making an event");
  return own<Event>(event, cudaEventDestroy);
}

void copy(const Queue& queue, void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue.get<CUstream_st>()), "copying");
}

void synchronize(const Queue& queue) { check(cudaStreamSynchronize(queue.get<CUstream_st>()), "running kernels"); }

void record(const Queue& queue, const Event& event) {
  check(cudaEventRecord(event.get<CUevent_st>(), queue.get<CUstream_st>()), "recording an event");
}

bool has_happened(const Event& event) {
  const cudaError_t status = cudaEventQuery(event.get<CUevent_st>());
  if (status != cudaErrorNotReady) check(status, "running kernels");
  return status == cudaSuccess;
}

double seconds_between(const Event& first, const Event& second) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, first.get<CUevent_st>(), second.get<CUevent_st>()), "timing a step");
  return milliseconds / 1e3;
}

Graph capture(const Queue& queue, const std::function<void()>& launches) {
  auto* stream = queue.get<CUstream_st>();
  // Relaxed, because cuBLASLt may load a kernel, and so allocate, at its first use.
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "beginning a graph");
  std::exception_ptr failure;
  try {
    launches();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t recorded = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream, &recorded);
  const Graph description = recorded != nullptr ? own<Graph>(recorded, cudaGraphDestroy) : Graph();
  if (failure) std::rethrow_exception(failure);
  check(ended, "capturing a graph");

  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, recorded, 0), "instantiating a graph");
  Graph graph = own<Graph>(executable, cudaGraphExecDestroy);
  check(cudaGraphUpload(executable, stream), "uploading a graph");  // or its first launch would
  return graph;
}

void replay(const Queue& queue, const Graph& graph) {
  check(cudaGraphLaunch(graph.get<CUgraphExec_st>(), queue.get<CUstream_st>()), "launching a graph");
}

}  // namespace quaver::cuda
