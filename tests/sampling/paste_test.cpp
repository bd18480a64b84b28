#include <fmt/ranges.h>

#include <random>
#include <ranges>

#include "base/text.hpp"
#include "sampling/launch/paste/expression.hpp"
#include "sampling/launch/paste/pasted_launch.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

using testing::IsEmpty;

constexpr Int3 extent{100, 60, 20};

/// "7 4 1 / 16 16 1", or the problem.
std::string sizes(const std::string& text, const GivenNames& given = {}) {
  const PastedLaunch pasted = read_launch(text, extent, given);
  return pasted.launch ? fmt::format("{} / {}", fmt::join(pasted.launch->grid, " "),
                                     fmt::join(pasted.launch->block, " "))
                       : pasted.problem;
}

std::vector<std::string> notes(const std::string& text) { return read_launch(text, extent).notes; }

TEST(PastedLaunch, IsReadAsTheCompilerReadsIt) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"k<<<(6,6,6), (512,512,512)>>>(a);", "6 1 1 / 512 1 1"},
           {"Cal << <(6, 6, 6), (512, 512, 512) >> > (a);", "6 1 1 / 512 1 1"},
           {"k<T, 4> <<< dim3(160/32, 20/32), dim3{32u, 0x20}, 0, stream >>>()", "5 0 1 / 32 32 1"},
           {"<<<(100 + 31) / 32 /* rows */,\r\n  {1 << 4, 010, 9 - 2 * 3} // block\n>>>",
            "4 1 1 / 16 8 3"},
           {"<<<-1, 1'024>>1>>>", "4294967295 1 1 / 512 1 1"},
           {"\uFEFFdim3\u00A0block(16, 16);\r\ndim3 grid((nx + block.x - 1) / block.x,\r\n (ny + "
            "block.y - 1) / block.y);\r\nk<<<grid, block>>>(d);",
            "7 4 1 / 16 16 1"},
           {"dim3 b, g; b.x = b.y = 8; b.z = 4;\ng.x = ceil(width / (float)b.x); g.y = "
            "(unsigned)std::ceil(double(height) / b.y); g.z = static_cast<unsigned "
            "int>(ceilf(depth / 4.f)); k<<<g, b>>>();",
            "13 8 5 / 8 8 4"},
           {"#define TILE 8 + 8\n#define UP(a, b) (((a) + (b) - 1) / (b))\nk<<<UP(nx, TILE), 2 * "
            "TILE>>>();",
            "7 1 1 / 24 1 1"},
           {"#ifndef B\n#define B 64\n#endif\n#if 0\n#define B 1\n#else\nconst int n = 1 << "
            "10;\n#endif\nk<<<n / B, B>>>();",
            "16 1 1 / 64 1 1"},
           {"int t = 256, blocks = N / t;\nif (N % t) blocks++;\nk<<<blocks, t>>>();",
            "469 1 1 / 256 1 1"},
           {"int t = N < 512 ? N : 512; k<<<min(64, (N + t - 1) / t), t>>>();", "64 1 1 / 512 1 1"},
           {"k<<<dim3(N / 10, N / 20), dim3(10, 20)>>>();", "10 5 1 / 10 20 1"},
           {"__global__ void k(int n) { int t = 1; }\nint main() {\n int t = 32; { int t = 7; }\n "
            "for (int i = 0; i < 9; ++i) {\n k<<<2, t>>>(1);",
            "2 1 1 / 32 1 1"},
           {"void run(const cudaExtent& size) { dim3 g(iDivUp(size.width, 32), iDivUp(p->dims.y, "
            "8)); k<<<g, dim3(32, 8)>>>(); }",
            "4 8 1 / 32 8 1"},
           {"dim3 block(16, 16)\n...\ndim3 grid(2, 3)\nk<<<grid, block>>>()", "2 3 1 / 16 16 1"},
           {"enum { X = 4 }; int3 s = make_int3(X, 5, 6); int a[] = {7, 8}; k<<<dim3(s.x, s.z), "
            "a[1]>>>();",
            "4 6 1 / 8 1 1"},
           {"int nx = atoi(argv[1]); unsigned char t = 300; k<<<nx, t>>>();", "100 1 1 / 44 1 1"},
           {"void* args[] = {&n}; cudaLaunchKernel((void*)k, dim3(2, 2), dim3(8), args, 0, s);",
            "2 2 1 / 8 1 1"},
           {"int t = 1; DISPATCH(x, [&] { int t = 5; k<<<1, t>>>(); });", "1 1 1 / 5 1 1"},
           {"k<<<2048*2048*1024/256, 256>>>();", "0 1 1 / 256 1 1"},
           {"#define B 8 // size\rk<<<1, B>>>();", "1 1 1 / 8 1 1"},
           {"k<<<2048ull*2048*1024/256, 256>>>();", "16777216 1 1 / 256 1 1"}})
    EXPECT_EQ(sizes(text), expected) << text;
}

TEST(PastedLaunch, IsReadAsPythonReadsIt) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"tpb = (16, 16)\nbx = math.ceil(nx / tpb[0])  # like <<<1, 2>>>\nby = int(np.ceil(ny / "
            "tpb[1]))\nk[(bx, by), tpb](a)",
            "7 4 1 / 16 16 1"},
           {"def run(a):\n    t = 256\n    if a.size < t:\n        t = 1\n    elif a.size > 9:\n   "
            "     t //= 2\n    else:\n        t = 3\n    k[-(-a.size // t), t, stream](a)",
            "938 1 1 / 128 1 1"},
           {"k = cp.RawKernel(r'''\n#define N 3\n''', 'k')\nk((5,), (2**3, 4), (x, y))",
            "5 1 1 / 8 4 1"},
           {">>> bx, by = 8, 4\n>>> grid = (width // bx or 1,\n...         height // by)\n>>> "
            "k(grid, (bx, by), args)",
            "12 15 1 / 8 4 1"},
           {"f(drv.Out(d), np.int32(n), block=(400, 1, 1), grid=(2 if n > 5 else 1, 1))",
            "2 1 1 / 400 1 1"},
           {"f(a, block=(4, 4, 1))", "1 1 1 / 4 4 1"},
           {"f.prepared_call((2, 2), (8, 8, 1), a)", "2 2 1 / 8 8 1"},
           {"h, w = image.shape\nk[(w // 10, h // 10), (10, 10)](image)", "10 6 1 / 10 10 1"},
           {"k[2048 * 2048 * 1024 // 256, 256](a)", "16777216 1 1 / 256 1 1"}})
    EXPECT_EQ(sizes(text), expected) << text;
}

TEST(PastedLaunch, OnlyWhatSurprisesGetsANote) {
  for (const char* sound :
       {"<<<(1000+255)/256, 256, 0, stream>>>", "<<<(n-1)/256+1, 256>>>",
        "<<<n/256 + (n%256 != 0), 256>>>", "int unused = 7/2 + 010; <<<n%7 ? n/7+1 : n/7, 7>>>",
        "<<<ceil(n/256.0), 256, 256*sizeof(float4)>>>"})
    EXPECT_THAT(notes(sound), IsEmpty()) << sound;
  for (const auto& [text, note] : {std::pair("<<<(6,6,6), 1>>>", "comma operator"),
                                   {"dim3 g = (2, 3); <<<g, 1>>>", "Write dim3(2, 3)"},
                                   {"<<<ceil(1000/256), 256>>>", "1000 / 256 is 3"},
                                   {"<<<1000/256.0, 256>>>", "3.90625 becomes 3"},
                                   {"<<<2048*2048*1024/256, 256>>>", "overflows int"},
                                   {"<<<4, 4, 4>>>", "not more dimensions"},
                                   {"<<<1, 1, s>>>", "not checked"},
                                   {"a<<<1, 1>>>(); b<<<2, 2>>>();", "first of 2"}})
    EXPECT_THAT(notes(text), ElementsAre(HasSubstr(note))) << text;
}

TEST(PastedLaunch, NamesTakeTheExtentOrWaitForAValue) {
  using From = paste::OpenName::From;
  const std::string text =
      "int unused = other; k<<<dim3(IMAGE_WIDTH / TILE_WIDTH, rows), block>>>();";
  const auto names = read_launch(text, extent).names;
  ASSERT_EQ(names.size(), 4);
  EXPECT_THAT(names.at("IMAGE_WIDTH"), testing::FieldsAre(From::extent, "100"));
  EXPECT_EQ(sizes(text), "it needs a value for TILE_WIDTH, block");
  EXPECT_EQ(sizes(text, {{"TILE_WIDTH", "10"}, {"block", "10, 2"}, {"rows", "1 << 3"}}),
            "10 8 1 / 10 2 1");
  EXPECT_THAT(sizes("<<<a, 1>>>", {{"a", "b"}}), HasSubstr("not a number"));
  for (const char* changed :
       {"int t = 1; while (t < 9) t *= 2; <<<1, t>>>", "int t = 1; best(&t, k); <<<1, t>>>",
        "int t = 1; std::cin >> t; <<<1, t>>>", "int t = 1; int u = t++; <<<1, t>>>",
        "int t = 1; f(t = 3); <<<1, t>>>", "int t = 1; int* p = &t; <<<1, t>>>",
        "int t = 1; int& r = t; <<<1, t>>>",
        "int t = 1; switch (m) { case 1: t = 2; k<<<1, t>>>(); }", "int t = pick(3); <<<1, t>>>",
        "int t = 1; t = [] { return 2; }(); <<<1, t>>>", "t = 1\nfor t in x:\n  pass\nk[1, t](a)"})
    EXPECT_EQ(sizes(changed), "it needs a value for t") << changed;
  EXPECT_EQ(read_launch("#define WIDTH 640\nint height = 480; <<<1, 1>>>", extent).extent_in_text,
            (Int3{640, 480, 20}));
  EXPECT_TRUE(read_launch("<<<4, dim3(256)>>>", extent).is_flat);
  EXPECT_FALSE(read_launch("<<<(4, 4), 256>>>", extent).is_flat);
  EXPECT_EQ(read_launch("k[1, 1, 0, 100000](a)", extent).shared_bytes, 100000);
}

TEST(PastedLaunch, WhatCannotBeReadIsNamed) {
  std::string doubling = "#define A0 1\n";
  for (int i = 1; i < 40; ++i) doubling += fmt::format("#define A{} A{} + A{}\n", i, i - 1, i - 1);
  for (const auto& [text, problem] : std::vector<std::pair<std::string, std::string>>{
           {"<<<1/0, 1>>>", "zero"},
           {"<<<6,6,6,512,512,512>>>", "four arguments"},
           {"<<<dim3(1,2,3,4), 1>>>", "three numbers"},
           {"<<<1 << 32, 1>>>", "out of range"},
           {"<<<1 $ 2, 1>>>", "\"$2\" is not understood"},
           {"<<<1, 1", "no >>>"},
           {"hello", "no launch"},
           {"#if A > 1\n#endif\n<<<1, 1>>>", "#if"},
           {"k[n / 256, 256](a)", "math.ceil"},
           {"<<<" + std::string(999, '(') + "1" + std::string(999, ')') + ", 1>>>", "nests"},
           {std::string(9999, '{') + "<<<1, 1>>>", "nests"},
           {doubling + "<<<A39, 1>>>", "expand"},
           {std::string(max_launch_text + 1, ' '), "longer"}})
    EXPECT_THAT(sizes(text), HasSubstr(problem)) << text.substr(0, 80);
}

std::string random_expression(std::mt19937& random, int depth) {
  const auto pick = [&](std::string_view list) {
    std::vector<std::string> all;
    for (const auto part : std::views::split(list, ',')) all.emplace_back(part.begin(), part.end());
    return all[random() % all.size()];
  };
  const auto next = [&] { return random_expression(random, depth - 1); };
  if (depth == 0)
    return pick(
        "0,1,2,3,7,16,31,255,256,1000,2048,65536,2147483647,2147483648,0x80000000,"
        "0xFFFFFFFFFFFFFFFF,017,5u,4294967295u,9l,3ull,1'000'000,true,2.5,256.0,0.1f,3e9f,sizeof("
        "short)");
  switch (random() % 9) {
    case 0: return fmt::format("({})", next());
    case 1: return fmt::format("{} {}", pick("-,+,~,!"), next());
    case 2:
      return fmt::format(
          "({}){}",
          pick("int,unsigned,long long,size_t,short,unsigned char,float,double,bool,uint32_t"),
          next());
    case 3:
      return fmt::format(
          "{}({})", pick("std::ceil,std::floor,ceilf,std::round,static_cast<unsigned long>,int"),
          next());
    case 4: return fmt::format("({} ? {} : {})", next(), next(), next());
    default:
      return fmt::format("{} {} {}", next(),
                         pick("+,-,*,*,/,/,%,<<,>>,&,|,^,<,<=,>,>=,==,!=,&&,||"), next());
  }
}

TEST(PastedLaunch, ItsArithmeticIsTheCompilers) {
  std::mt19937 random(14);
  std::string program = "#include <cmath>\n#include <cstdint>\n#include <type_traits>\n";
  int compared = 0;
  for (int round = 0; round < 6000; ++round) {
    const std::string text = random_expression(random, 1 + round % 4);
    paste::Remarks remarks;
    const paste::Number number =
        paste::evaluate(paste::tokenize(text, paste::Language::cpp), {}, remarks).single();
    // A branch that is not taken must still compile, so floats stay away from the integers'
    // operators.
    const bool mixes =
        (text.find_first_of(".f") != std::string::npos ||
         text.find("double") != std::string::npos || text.find("std") != std::string::npos) &&
        (text.find('?') != std::string::npos || text.find("&&") != std::string::npos ||
         text.find("||") != std::string::npos);
    if (!remarks.problem.empty() || mixes || !std::isfinite(number.real)) continue;
    const auto [bits, is_signed, is_float] = number.type;
    const std::string value =
        is_float ? fmt::format("{:a}", number.real)
                 : fmt::format("T({}ull)", static_cast<std::uint64_t>(number.whole));
    program += fmt::format(
        "namespace n{} {{ const auto v = {}; using T = std::remove_const_t<decltype(v)>; "
        "static_assert(sizeof(T) == {} && std::is_signed_v<T> == {} && std::is_floating_point_v<T> "
        "== {}); "
        "const bool same = v == {} || !std::printf(\"%d\\n\", __LINE__); }}\n",
        round, text, std::max(bits / 8, 1), is_signed, is_float, value);
    ++compared;
  }
  EXPECT_GT(compared, 3000);
  const Folder folder;
  const std::string source =
      folder.write("a.cpp", "#include <cstdio>\n" + program + "int main() {}\n");
  // -fwrapv gives signed overflow the result that the notes promise.
  const Finished compiled = run({VOXSCOPE_COMPILER, "-std=c++20", "-w", "-Wno-parentheses",
                                 "-fwrapv", source, "-o", folder / "a"});
  ASSERT_EQ(compiled.status, 0) << compiled.error.substr(0, 2000);
  const Finished ran = run({folder / "a"});
  ASSERT_EQ(ran.status, 0);
  const std::vector<std::string_view> lines = words(program, "\n");
  for (const std::string_view line : words(ran.out))
    ADD_FAILURE() << lines.at(parse_number<std::size_t>(line).value() - 2);
}

}  // namespace
}  // namespace voxscope::test
