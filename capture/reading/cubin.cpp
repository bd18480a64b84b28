#include "capture/reading/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "capture/reading/fetch_log.hpp"
#include "capture/reading/instruction.hpp"

namespace voxscope::capture {
namespace {

constexpr unsigned char kernel_flag = 0x10;
constexpr int warp_sync_attribute = 0x28;  // EIATTR_COOP_GROUP_INSTR_OFFSETS
constexpr int sized_attribute_format = 4;

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), size);
}

template <class T>
std::vector<T> table_in(std::string_view bytes) {
  std::vector<T> table(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(table.data()), table.size() * sizeof(T));
  return table;
}

std::string_view name_in(std::string_view names, std::uint64_t offset) {
  const std::string_view rest = part_of(names, offset, names.size());
  return rest.substr(0, rest.find('\0'));
}

/// Each attribute has a format, a number and two more bytes, which may be the size of its value.
bool has_attribute(std::string_view attributes, int wanted) {
  while (attributes.size() >= 4) {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(attributes[at]); };
    if (byte(1) == wanted) return true;
    const unsigned size = byte(0) == sized_attribute_format ? byte(2) + 256U * byte(3) : 0;
    attributes = part_of(attributes, 4 + size, attributes.size());
  }
  return false;
}

bool is_programs_own(std::string_view name, std::uint64_t size) {
  const auto starts = [&](std::string_view start) { return name.starts_with(start); };
  // Thrust and libcu++ have dozens of empty objects.
  const bool is_empty_object = size == 1 && (name.find("thrust") != std::string_view::npos ||
                                             name.find("4cuda") != std::string_view::npos);
  return size > 0 && !is_empty_object &&
         std::ranges::none_of(std::array{"$", ".", "__unnamed", "__cudart", "voxscope_trace"},
                              starts);
}

bool has_instruction(std::string_view code, const auto& is_wanted) {
  for (std::size_t at = 0; at < code.size(); at += sizeof(Instruction))
    if (is_wanted(Instruction(code, at))) return true;
  return false;
}

}  // namespace

bool Cubin::Function::sets_one_of(std::initializer_list<std::uint32_t> words) const {
  return has_instruction(instructions, [&](const Instruction& it) {
    return std::ranges::count(words, it.constant().value_or(0)) > 0;
  });
}

bool Cubin::Function::has_roots_or_powers() const {
  return has_instruction(instructions, [](const Instruction& it) { return it.is_root_or_power(); });
}

Cubin::Cubin(std::string_view bytes) {
  if (!bytes.starts_with(ELFMAG) || bytes.size() < sizeof(Elf64_Ehdr)) return;
  const Elf64_Ehdr header = table_in<Elf64_Ehdr>(bytes.substr(0, sizeof(Elf64_Ehdr)))[0];
  architecture =
      static_cast<int>(header.e_flags >> (header.e_ident[EI_ABIVERSION] < 8 ? 0 : 8) & 255);
  const auto sections =
      table_in<Elf64_Shdr>(part_of(bytes, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)));
  const auto content = [&](std::size_t index) {
    return index >= sections.size() || sections[index].sh_type == SHT_NOBITS
               ? std::string_view()
               : part_of(bytes, sections[index].sh_offset, sections[index].sh_size);
  };
  const auto section_name = [&](std::size_t index) {
    return index < sections.size() ? name_in(content(header.e_shstrndx), sections[index].sh_name)
                                   : "";
  };

  std::map<std::string_view, std::string_view> attributes;
  std::set<std::pair<std::size_t, std::uint64_t>> relocated;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const std::string_view name = section_name(i);
    if (name.starts_with(".nv.info.")) attributes[name.substr(9)] = content(i);
    const auto note = [&](const auto& entries) {
      for (const auto& entry : entries) relocated.insert({sections[i].sh_info, entry.r_offset});
    };
    if (name.starts_with(".rel.nv.")) note(table_in<Elf64_Rel>(content(i)));
    if (name.starts_with(".rela.nv.")) note(table_in<Elf64_Rela>(content(i)));
  }

  const auto symbols = std::ranges::find(sections, SHT_SYMTAB, &Elf64_Shdr::sh_type);
  if (symbols == sections.end()) return;
  for (const Elf64_Sym& symbol :
       table_in<Elf64_Sym>(part_of(bytes, symbols->sh_offset, symbols->sh_size))) {
    const std::string_view name = name_in(content(symbols->sh_link), symbol.st_name);
    const std::string_view section = section_name(symbol.st_shndx);
    const bool is_constant = section.starts_with(".nv.constant");
    has_fetch_log |= name == fetch_log_name;
    if (section.starts_with(".text.") && section.substr(6) == name) {
      functions.push_back({name, content(symbol.st_shndx), (symbol.st_other & kernel_flag) != 0,
                           has_attribute(attributes[name], warp_sync_attribute)});
    } else if ((section.starts_with(".nv.global") || section == ".nv.constant3") &&
               is_programs_own(name, symbol.st_size) && symbol.st_size < std::uint64_t{1} << 48 &&
               relocated.lower_bound({symbol.st_shndx, symbol.st_value}) ==
                   relocated.lower_bound({symbol.st_shndx, symbol.st_value + symbol.st_size})) {
      variables.push_back({name, static_cast<std::int64_t>(symbol.st_size),
                           part_of(content(symbol.st_shndx), symbol.st_value, symbol.st_size),
                           is_constant});
    }
  }
}

const Cubin::Function* Cubin::function(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

}  // namespace voxscope::capture
