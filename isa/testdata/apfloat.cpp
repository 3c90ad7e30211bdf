// Writes apfloat.txt, the vectors whose results come from LLVM's APFloat:
//
//   clang++-22 $(llvm-config-22 --cxxflags --ldflags --libs) apfloat.cpp -o apfloat && ./apfloat > apfloat.txt
#include <cinttypes>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "llvm/ADT/APFloat.h"

using namespace llvm;
using Format = const fltSemantics;
using Codes = std::vector<uint64_t>;

static Format &Half = APFloat::IEEEhalf(), &BFloat = APFloat::BFloat(), &Single = APFloat::IEEEsingle(), &Double = APFloat::IEEEdouble();
static std::mt19937_64 draw;

static unsigned size(Format &f) { return APFloat::getSizeInBits(f); }
static uint64_t mask(Format &f) { return ~0ull >> (64 - size(f)); }
static APFloat number(Format &f, uint64_t code) { return APFloat(f, APInt(size(f), code & mask(f))); }
static uint64_t bits(const APFloat &x) { return x.bitcastToAPInt().getZExtValue(); }

static APFloat convert(APFloat x, Format &to, RoundingMode mode = RoundingMode::NearestTiesToEven) {
  bool lost;
  x.convert(to, mode, &lost);
  return x;
}

static APFloat scaled(APFloat x, int power, Format &to) {
  return convert(scalbn(convert(x, Double), power, RoundingMode::NearestTiesToEven), to);
}

// Prints one vector. The results lie side by side, the first lowest.
static void line(std::string name, Codes sources, std::vector<APFloat> results, bool fnuz = false) {
  printf("%s", name.c_str());
  for (uint64_t source : sources) printf(" %" PRIx64, source);
  printf(fnuz ? " cond = " : " = ");
  uint64_t packed = 0;
  for (size_t i = 0; i < results.size(); i++) {
    unsigned width = size(results[i].getSemantics());
    if (results[i].isNaN() && !(fnuz && width == 8)) return (void)puts(results.size() == 1 && width > 8 ? "nan" : "undefined");
    packed |= bits(results[i]) << (i * width);
  }
  printf("%" PRIx64 "\n", packed);
}

// Codes at both ends of the denormals and of the numbers, and the special ones.
static Codes edges(Format &f) {
  uint64_t normal = bits(APFloat::getSmallestNormalized(f)), largest = bits(APFloat::getLargest(f)), sign = mask(f) / 2 + 1;
  return {0, sign, 1, sign | (normal - 1), normal, largest - 1, sign | largest, largest + 1, mask(f), draw() & mask(f)};
}

// Numbers of the wide format on and beside the ties above the narrow one's edges.
static Codes ties(Format &narrow, Format &wide) {
  Codes all;
  for (uint64_t code : edges(narrow)) {
    APFloat x = number(narrow, code), unit = abs(x);
    if (!x.isFinite()) continue;
    unit.next(!x.isZero() && abs(x) == APFloat::getLargest(narrow));
    APFloat from = convert(abs(x), Double), tie = from + abs(convert(unit, Double) - from) * APFloat(0.5);
    tie.copySign(x);
    all.push_back(bits(convert(tie, wide)));
    all.push_back(all.back() + (draw() % 2 ? 1 : -1));
  }
  return all;
}

static void byteFloats(std::string name, Format &f, bool fnuz) {
  for (uint64_t code : edges(f)) {
    uint64_t word = (draw() & 0xffffff00) | code, byte = draw() % 4;
    line("V_CVT_F32_" + name, {word}, {convert(number(f, word), Single)}, fnuz);
    line("V_CVT_PK_F32_" + name, {word}, {convert(number(f, word), Single), convert(number(f, word >> 8), Single)}, fnuz);
    if (!fnuz) line("V_CVT_F32_" + name + "_OP_SEL", {word, 0, byte}, {convert(number(f, word >> 8 * byte), Single)});
  }
  Codes singles = ties(f, Single);
  singles.insert(singles.end(), {0x7f800000, 0xff800000, 0x7fc00000, 0x80000001});
  for (uint64_t x : singles) {
    line("V_CVT_PK_" + name + "_F32", {x, 0xbfc00000}, {convert(number(Single, x), f), convert(number(Single, 0xbfc00000), f)}, fnuz);
    // Adding a half and truncating rounds ties away from zero.
    line("V_CVT_SR_" + name + "_F32", {x, 0x80000000}, {convert(number(Single, x), f, RoundingMode::NearestTiesToAway)}, fnuz);
  }
}

static void scaledFloats(std::string name, Format &f) {
  std::string prefix = "V_CVT_SCALEF32_";
  auto scale = [](int power) { return uint64_t(127 + power) << 23 | (draw() & 0x807fffff); };
  for (auto [suffix, wide] : {std::pair{"F32", &Single}, {"F16", &Half}, {"BF16", &BFloat}}) {
    for (int power : {0, 3, -14, 12, -126}) {
      uint64_t word = draw() & 0xffffffff, byte = draw() % 4, pair = size(f) == 4 ? word >> 8 * byte : word;
      line(prefix + "PK_" + suffix + "_" + name, {word, scale(power), byte}, {scaled(number(f, pair), power, *wide), scaled(number(f, pair >> size(f)), power, *wide)});
      if (size(f) == 8 && wide != &BFloat) line(prefix + suffix + "_" + name, {word, scale(power), byte}, {scaled(number(f, word >> 8 * byte), power, *wide)});
    }
    Codes all = ties(f, *wide);
    for (size_t i = 0; i < all.size(); i += 2) {
      int power = int(draw() % 5) - 2;
      APFloat low = scaled(number(*wide, all[i]), power, *wide), high = scaled(number(*wide, all[i + 1]), power, *wide);
      Codes sources = wide == &Single ? Codes{bits(low), bits(high), scale(power)} : Codes{bits(low) | bits(high) << 16, scale(power)};
      line(prefix + "PK_" + name + "_" + suffix, sources, {scaled(low, -power, f), scaled(high, -power, f)});
    }
  }
}

// The sums are taken where every order of them is exact.
static void byteDot(std::string name, Format &left, Format &right) {
  for (int n = 0; n < 3; n++) {
    uint64_t a = (draw() & 0x87878787) | 0x38383838, b = (draw() & 0x87878787) | 0x40404040;
    APFloat sum(0.25f);
    for (int i = 0; i < 32; i += 8) sum = sum + convert(number(left, a >> i), Single) * convert(number(right, b >> i), Single);
    line("V_DOT4_F32_" + name, {a, b, bits(APFloat(0.25f))}, {sum});
  }
}

static void directed(std::string name, Format &narrow, Format &wide) {
  RoundingMode modes[] = {RoundingMode::NearestTiesToEven, RoundingMode::TowardPositive, RoundingMode::TowardNegative, RoundingMode::TowardZero};
  Codes all = ties(narrow, wide);
  all.insert(all.end(), {bits(APFloat::getInf(wide)), bits(APFloat::getQNaN(wide)), bits(APFloat::getOne(wide, true))});
  for (uint64_t x : all)
    for (uint64_t mode = 0; mode < 4; mode++) line(name, {x, mode}, {convert(number(wide, x), narrow, modes[mode])});
}

int main() {
  puts("# Generated by apfloat.cpp with LLVM 22's APFloat, in the format of vector.txt. \"cond\" chooses FNUZ.");
  Format &fp8 = APFloat::Float8E4M3FN(), &bf8 = APFloat::Float8E5M2();
  byteFloats("FP8", fp8, false), byteFloats("FP8", APFloat::Float8E4M3FNUZ(), true);
  byteFloats("BF8", bf8, false), byteFloats("BF8", APFloat::Float8E5M2FNUZ(), true);
  scaledFloats("FP8", fp8), scaledFloats("BF8", bf8), scaledFloats("FP4", APFloat::Float4E2M1FN());
  byteDot("FP8_FP8", fp8, fp8), byteDot("FP8_BF8", fp8, bf8), byteDot("BF8_FP8", bf8, fp8), byteDot("BF8_BF8", bf8, bf8);
  directed("FPTRUNC_ROUND_F16_F32_PSEUDO", Half, Single), directed("FPTRUNC_ROUND_F32_F64_PSEUDO", Single, Double);
  for (uint64_t code : edges(BFloat)) line("V_CVT_F32_BF16", {code | 0x12340000}, {convert(number(BFloat, code), Single)});
}
