// docs/nn.md describes the format.
#include <tenon/creation.hpp>
#include <tenon/optim.hpp>

#include "nn/modules/loading.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace tenon::optim {
namespace {

constexpr const char* version_key = "tenon.checkpoint";
constexpr const char* version = "1";
constexpr const char* optimizer_key = "tenon.optimizer";
constexpr const char* schedule_key = "tenon.schedule";

void append(nn::StateDict& entries, const std::string& prefix, const nn::StateDict& part) {
  for (const auto& [name, tensor] : part) {
    entries.push_back({prefix + name, tensor});
  }
}

nn::StateDict part_of(const Archive& file, std::string_view prefix) {
  nn::StateDict part;
  for (const std::string& name : file.names()) {
    if (name.starts_with(prefix)) {
      part.push_back({name.substr(prefix.size()), file.load(name)});
    }
  }
  return part;
}

/// By their names in the file.
std::map<std::string, Generator*> generators_of(std::string_view op, const Training& training) {
  std::map<std::string, Generator*> all;
  for (const auto& generator : training.model.generators) {
    all.emplace(fmt::format("model_generator.{}", all.size()), generator.get());
  }
  for (const auto& [name, generator] : training.generators) {
    all.emplace("generator." + name, generator);
  }
  for (const auto& [name, generator] : all) {
    if (generator == nullptr) {
      core::fail<ValueError>("{}: expected a generator for '{}', got a null pointer", op, name);
    }
  }
  return all;
}

/// The key, the nonce and the position, in 32-bit words with the low one first.
Tensor words_of(const Generator& generator) {
  const tenon_stream state = generator.state();
  return from_vec<std::uint32_t>({state.key[0], state.key[1], state.nonce[0], state.nonce[1],
                                  static_cast<std::uint32_t>(state.position),
                                  static_cast<std::uint32_t>(state.position >> 32U)});
}

Generator generator_of(const Tensor& tensor) {
  const std::vector words = tensor.to_vec<std::uint32_t>();
  return Generator(
      {{words[0], words[1]}, {words[2], words[3]}, words[4] | (std::uint64_t{words[5]} << 32U)});
}

/// Returns the notes.
Metadata checked_metadata(const std::string& op, Metadata metadata, const Training& training) {
  const auto take = [&](const char* key) {
    const auto node = metadata.extract(key);
    return node ? node.mapped() : std::string("none");
  };
  if (!metadata.contains(version_key)) {
    core::fail<IoError>("{}: not a checkpoint, since its metadata lacks '{}'", op, version_key);
  }
  if (const std::string found = take(version_key); found != version) {
    core::fail<IoError>("{}: expected a checkpoint of format {}, got {}", op, version,
                        core::printable(found, 80));
  }
  const auto check = [&](const char* key, const char* what, const auto* part) {
    if (const std::string found = take(key); part != nullptr && found != part->name()) {
      core::fail<ValueError>("{}: expected the {} {}, got {}", op, what, part->name(),
                             core::printable(found, 80));
    }
  };
  check(optimizer_key, "optimiser", training.optimizer);
  check(schedule_key, "schedule", training.schedule);
  return metadata;
}

/// Both or neither.
void restore_optimizer_and_schedule(const Archive& file, const Training& training) {
  Schedule* schedule = training.schedule;
  const nn::StateDict before = schedule != nullptr ? schedule->state_dict() : nn::StateDict();
  try {
    if (schedule != nullptr) {
      schedule->load_state_dict(part_of(file, "schedule."));
    }
    if (training.optimizer != nullptr) {
      training.optimizer->load_state_dict(part_of(file, "optimizer."), training.model.tensors);
    }
  } catch (const Error&) {
    if (schedule != nullptr) {
      schedule->load_state_dict(before);
    }
    throw;
  }
}

}  // namespace

void save_checkpoint(const std::string& path, const Training& training, const Metadata& notes) {
  for (const auto& [key, text] : notes) {
    if (key.starts_with("tenon.")) {
      core::fail<ValueError>("save_checkpoint: a note's key may not start with 'tenon.', got '{}'",
                             key);
    }
  }
  Metadata metadata = notes;
  metadata[version_key] = version;
  nn::StateDict entries;
  append(entries, "model.", training.model.tensors);
  if (training.optimizer != nullptr) {
    metadata[optimizer_key] = training.optimizer->name();
    append(entries, "optimizer.", training.optimizer->state_dict(training.model.tensors));
  }
  if (training.schedule != nullptr) {
    metadata[schedule_key] = training.schedule->name();
    append(entries, "schedule.", training.schedule->state_dict());
  }
  for (const auto& [name, generator] : generators_of("save_checkpoint", training)) {
    entries.push_back({name, words_of(*generator)});
  }
  save_safetensors(path, entries, metadata);
}

Metadata load_checkpoint(const std::string& path, const Training& training) {
  const std::string op = "load_checkpoint: " + path;
  const Archive file(path);
  Metadata notes = checked_metadata(op, file.metadata(), training);
  const nn::Load model(op, training.model.tensors, part_of(file, "model."));

  const auto generators = generators_of(op, training);
  nn::StateDict states;
  nn::StateDict saved;
  for (const auto& [name, generator] : generators) {
    states.push_back({name, words_of(*generator)});
    if (file.contains(name)) {
      saved.push_back({name, file.load(name)});
    }
  }
  nn::Load(op, states, saved).commit();

  restore_optimizer_and_schedule(file, training);
  model.commit();
  for (const auto& [name, words] : states) {
    *generators.at(name) = generator_of(words);
  }
  return notes;
}

}  // namespace tenon::optim
