// A fact is something that a policy can read of a job, such as `gpus` or `--time`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "spank/policy/model/site.hpp"
#include "spank/policy/model/value.hpp"

namespace spolicy {

class Job;
struct Cause;
struct Partition;
struct SiteFact;

// `key` is the member of a family of facts: "fpga" for gres.fpga.
using ReadFact = std::optional<Value> (*)(Job& job, std::string_view key);

// Where a fact's value comes from. The question also decides what it costs: see topic_of().
struct FactSource {
  // None: the value is the Site's answer.
  ReadFact read = nullptr;
  // Beside `read`, this gives the default for a job that does not choose a value itself.
  std::optional<Question> question;
  // How the cluster's records give that answer: for Domain::partition, and for
  // Domain::cluster_records.
  Answer (*of_partition)(Cluster&, const Partition&) = nullptr;
  std::optional<Value> (*of_records)(Job&, Cluster&) = nullptr;
};

// A kind of request from which the controller cannot work out some facts.
enum class Ambiguity : std::uint8_t {
  none,
  heterogeneous_job,
  chdir_in_salloc,
  tasks_from_min_cpus,
  qos_not_in_record,
  throttle_not_in_record,
  name_not_in_record,
  output_of_srun,
};

// Whether the controller can see a fact. Each reason completes "it reads NAME, ...".
struct Visibility {
  std::string_view why_never;
  Ambiguity unless = Ambiguity::none;
  std::string_view why_not_always;
  bool needs_snapshot = false;
};

// A secret fact never reaches the audit log, `explain` or --site-check.
enum class Privacy : std::uint8_t { recorded, secret };
enum class Comparison : std::uint8_t { exact, ignore_case, host_list, gres_type };
// What a policy may compare the fact with, beyond what its type says.
enum class AllowedValues : std::uint8_t { any, commands, fact_names };

// What a value of the fact is the name of, so that a misspelt one can be found.
enum class NameKind : std::uint8_t { none, partition, qos, account, feature, gpu_type, group };

// The parts of a row that most facts do without.
struct FactDetails {
  // The options that affect it, separated by spaces. A hint suggests the first.
  std::string_view options;
  // Whether --gres and --tres-per-task affect it only where they name GPUs.
  bool counts_gpus = false;
  // Whether a user can give it any value and still run the job that they want.
  bool user_controlled = false;
  // Whether an audit line has it even if that takes a look-up.
  bool always_listed = false;
  AllowedValues allowed = AllowedValues::any;
  NameKind names = NameKind::none;

  // How a user asks for a value, if not as --OPTION=VALUE. "{}" stands for the value, or else for
  // the placeholder.
  std::string_view usage;
  std::string_view placeholder;
  // Messages in place of the usual ones: it is not there, it is there, it has a forbidden value.
  std::string_view when_missing;
  std::string_view when_present;
  std::string_view when_forbidden;
  // Says for one job why it is not there.
  std::optional<Cause> (*why_missing)(Job& job) = nullptr;
  // Whether a job gets rid of it by naming a GPU type, and not by removing an option.
  bool fixed_by_gpu_type = false;
  // Whether it comes from the script's or the program's name, where the job has no --job-name.
  bool needs_operands = false;
  // Whether it only restates other facts, as cpu_hours does: see Fact::follows_from_others().
  bool restates_others = false;
  const SiteFact* site = nullptr;  // For a row that a policy adds.
};

// One row of the table of facts. The constructor makes a new row state all but its details.
struct FactRow {
  constexpr FactRow(std::string_view its_name, Type its_type, std::string_view its_meaning,
                    FactSource its_source, Visibility its_visibility, Privacy its_privacy,
                    Comparison its_comparison, FactDetails its_details = {})
      : name(its_name),
        type(its_type),
        meaning(its_meaning),
        source(its_source),
        visibility(its_visibility),
        privacy(its_privacy),
        comparison(its_comparison),
        details(its_details) {}

  // A family of facts, such as gres.NAME, has a name that ends in a dot.
  [[nodiscard]] constexpr bool is_family() const { return name.ends_with('.'); }

  std::string_view name;
  Type type;
  std::string_view meaning;  // How messages name it.
  FactSource source;
  Visibility visibility;
  Privacy privacy;
  Comparison comparison;
  FactDetails details;
};

// What rows and options have in common.
struct FactTraits {
  Privacy privacy = Privacy::recorded;
  Comparison comparison = Comparison::exact;
  bool user_controlled = false;
  bool comma_list = false;  // Text that matchers take element by element, as in "-p a,b".
};

// A name from a policy, resolved.
struct Fact {
  enum class Kind : std::uint8_t {
    given,   // "--time": the option as the user gave it.
    option,  // "comment": the option after the rewrites.
    row,     // "gpus", "gres.fpga": a row of the table.
  };
  Kind kind = Kind::row;
  Type type = Type::text;
  FactTraits traits;
  // The loader numbers the facts that a policy's rules read, so that a Job finds them by index.
  std::optional<std::size_t> number;
  const FactRow* row = nullptr;
  std::string name;
  std::string key;  // The option's long name without dashes, or the member of a family.

  [[nodiscard]] bool ignores_case() const { return traits.comparison == Comparison::ignore_case; }
  [[nodiscard]] bool is_secret() const {
    return (row != nullptr ? row->privacy : traits.privacy) == Privacy::secret;
  }
  // Null unless it is a column of one of the site's tables, or a derived fact.
  [[nodiscard]] const SiteFact* site() const { return details().site; }
  [[nodiscard]] bool is_groups() const {
    return row != nullptr && row->source.question == Question::groups;
  }
  [[nodiscard]] bool is_from_cluster_records() const {
    return row != nullptr && row->source.question &&
           domain_of(*row->source.question) == Domain::cluster_records;
  }
  // No update sets such a fact itself, so `changed` has it only for an entry that names it.
  [[nodiscard]] bool follows_from_others() const {
    return details().restates_others || site() != nullptr || is_from_cluster_records();
  }
  // Those of an option are empty.
  [[nodiscard]] const FactDetails& details() const {
    static constexpr FactDetails none;
    return row != nullptr ? row->details : none;
  }
};

using FactValues = std::map<std::string, Value, std::less<>>;

}  // namespace spolicy
