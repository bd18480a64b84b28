#include "serve/gate.hpp"

#include "serve/messages.hpp"
#include "serve/page.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

using namespace serve;

TEST(Gate, AdmitsOnlyOurNamesAndOurOwnPage) {
  const Gate gate({.allowed_hosts = {"Hub.example:443"}});
  for (const char* host :
       {"localhost", "LOCALHOST:9", "127.0.0.1:8750", "[::1]:80", "hub.example"}) {
    EXPECT_TRUE(gate.admits({.host = host, .origin = std::string("http://") + host})) << host;
    EXPECT_TRUE(gate.admits({.host = "127.0.0.1:1", .origin = std::string("https://") + host}));
  }
  for (const char* other : {"", "a.example", "localhost.a.example", "localhost:1@a.example",
                            "127.0.0.1.a.example:80", "10.0.0.1", "localhost,a.example"}) {
    EXPECT_FALSE(gate.admits({.host = other})) << other;
    EXPECT_FALSE(gate.admits({.host = "localhost", .origin = std::string("http://") + other}));
  }
  EXPECT_FALSE(gate.admits({.host = "localhost", .origin = "null"}));
}

TEST(Gate, OnTheNetworkAnyAddressMayBeOurs) {
  const Gate gate({.address = "0.0.0.0"});
  EXPECT_TRUE(gate.admits({.host = "10.0.0.1:8750", .origin = "http://10.0.0.1:8750"}));
  EXPECT_FALSE(gate.admits({.host = "10.0.0.1:8750", .origin = "http://10.0.0.2:8750"}));
  EXPECT_FALSE(gate.admits({.host = "a.example"}));
}

TEST(Gate, ANotebooksPassIsNoKey) {
  const Gate gate({.is_in_notebook = true});
  const std::string ending = gate.url_ending();
  const std::string query = ending.substr(2, ending.find('#') - 2);
  const std::string key = ending.substr(ending.find('#') + 1);
  EXPECT_TRUE(gate.admits({.query = query, .host = "hub", .origin = "https://hub"}));
  EXPECT_FALSE(gate.admits({.query = query, .host = "hub", .origin = "https://other"}));
  EXPECT_FALSE(gate.admits({.query = "pass=" + key, .host = "hub"}));
  EXPECT_TRUE(gate.is_key(key));
  for (const std::string& wrong : {std::string(), key.substr(1), key + "0", query.substr(5)})
    EXPECT_FALSE(gate.is_key(wrong));
}

TEST(PageMessages, ThePageSpeaksOurVersion) {
  EXPECT_THAT(answer_with_page({.path = "/", .host = "localhost"}, Gate({})).body,
              AllOf(HasSubstr(fmt::format("protocolVersion = {};", protocol_version)),
                    HasSubstr("tileSide = 64;")));
}

TEST(PageMessages, AreCheckedInFull) {
  EXPECT_EQ(get<from_page::Size>(parse_page_message("size 800 600 1.5")),
            (from_page::Size{800, 600, 1.5F}));
  EXPECT_EQ(get<from_page::Text>(get<Input>(parse_page_message("text  a\nb "))).text, " a\nb ");
  for (const char* bad : {"", "sizes", "size 0 1 1", "size 8192 8192 1", "size 1 1 inf", "move 1",
                          "move 1 nan", "move 1 2 3", "button 3 1", "key A 2", "leave now"})
    EXPECT_NE(refusal([&] { parse_page_message(bad); }), "") << bad;
}

}  // namespace
}  // namespace voxscope::test
