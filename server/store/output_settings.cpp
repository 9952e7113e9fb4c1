#include "store/output_settings.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "store/toml_node.hpp"

namespace boldloop {
namespace {

std::vector<std::string> output_names() {
  return {"3dsvm", "afni", "opennft", "pyopennft", "pyneal"};
}

Output usual_output(const std::string& name) {
  constexpr std::array kPorts{5000, 53214, 1234, 1234, 5556};
  const auto place = find_name(output_names(), name);
  if (!place) throw Error("there is no output {:?}; there are {}.", name, listed(output_names()));
  const auto kind = static_cast<Output::Kind>(*place);
  return {.kind = kind,
          .name = output_names()[*place],
          .address = Address::parse(fmt::format("127.0.0.1:{}", kPorts[*place])),
          .missing = kind == Output::Kind::svm ? 0.5 : 0};
}

}  // namespace

std::vector<Output> read_outputs(const TomlNode& tables) {
  constexpr double kFarthest = 1e9;
  std::vector<Output> outputs;
  for (const TomlNode& table : tables.expect(output_names()).entries()) {
    table.expect({"address", "missing", "range"});
    Output output = usual_output(table.name());
    const std::string address = table["address"].text(output.address.text());
    output.address = about(table["address"].place(), [&] { return Address::parse(address); });
    output.missing = table["missing"].number(0, 1, output.missing);
    if (const std::vector<TomlNode> ends = table["range"].items(); ends.size() == 2) {
      output.range = {ends[0].number(-kFarthest, kFarthest), ends[1].number(-kFarthest, kFarthest)};
    } else if (table["range"]) {
      table["range"].fail("give two numbers, as [0, 100].");
    }
    outputs.push_back(std::move(output));
  }
  return outputs;
}

Output parse_output(const std::string& typed) {
  const std::size_t equals = typed.find('=');
  Output output = usual_output(typed.substr(0, equals));
  if (equals != std::string::npos) output.address = Address::parse(typed.substr(equals + 1));
  return output;
}

}  // namespace boldloop
