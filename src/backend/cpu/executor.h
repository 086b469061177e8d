#pragma once

#include <vector>

#include "backend/cpu/attention.h"
#include "backend/cpu/linear.h"
#include "backend/cpu/run.h"
#include "backend/cpu/sampler.h"

namespace quaver::cpu {

// Runs one step at a time, on the calling thread and the pool.
class Executor {
 public:
  Executor(const InstructionSet& set, ThreadPool& pool) : set_(set), pool_(pool), samplers_(pool.threads()) {}

  void execute(LoadedModule& loaded, Step& step);
  void release_scratch() { scratch_ = {}; }

 private:
  void apply(const Run& run, const Linear& linear) { linear_.run(run, linear); }
  void apply(const Run& run, const DepthwiseConv& conv) { linear_.run(run, conv); }
  void apply(const Run& run, const Attention& attention) { attention_.run(run, attention); }
  void apply(const Run& run, const EmbedSum& embed);
  static void apply(const Run& run, const FinalNorm& norm);
  void apply(const Run& run, const Sample& sample);

  const InstructionSet& set_;
  ThreadPool& pool_;
  std::vector<ActiveSpan> spans_;
  Pages scratch_;
  LinearRunner linear_;
  AttentionRunner attention_;
  std::vector<Sampler> samplers_;  // by thread
  ThreadScratch embedding_;
};

}  // namespace quaver::cpu
