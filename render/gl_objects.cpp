#include "render/gl_objects.hpp"

#include <glad/glad.h>

#include <array>
#include <stdexcept>

namespace voxscope::gl {
namespace {

void delete_shader(unsigned name) { glDeleteShader(name); }

void attach_shader(const Program& program, GLenum stage, const std::string& source) {
  const OwnedId<unsigned, delete_shader> shader(glCreateShader(stage));
  const char* text = source.c_str();
  glShaderSource(shader.get(), 1, &text, nullptr);
  glCompileShader(shader.get());
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader.get(), GL_COMPILE_STATUS, &compiled);
  if (compiled == GL_FALSE) {
    std::array<char, 2048> log{};
    glGetShaderInfoLog(shader.get(), log.size(), nullptr, log.data());
    throw std::runtime_error(std::string("OpenGL cannot compile a shader: ") + log.data());
  }
  glAttachShader(program.get(), shader.get());
}

}  // namespace

void delete_texture(unsigned name) { glDeleteTextures(1, &name); }
void delete_vertex_array(unsigned name) { glDeleteVertexArrays(1, &name); }
void delete_program(unsigned name) { glDeleteProgram(name); }
void delete_framebuffer(unsigned name) { glDeleteFramebuffers(1, &name); }

GlSurface::GlSurface(int columns, int rows) : Surface(columns, rows) {
  GLuint name = 0;
  glGenTextures(1, &name);
  name_ = decltype(name_)(name);
  glBindTexture(GL_TEXTURE_2D, name);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
}

void GlSurface::upload(const std::uint32_t* pixels, int columns, int rows) {
  glBindTexture(GL_TEXTURE_2D, name_.get());
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, columns, rows, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

VertexArray make_vertex_array() {
  GLuint name = 0;
  glGenVertexArrays(1, &name);
  return VertexArray(name);
}

Framebuffer draw_into(const GlSurface& surface) {
  GLuint name = 0;
  glGenFramebuffers(1, &name);
  Framebuffer framebuffer(name);
  glBindFramebuffer(GL_FRAMEBUFFER, name);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, *surface.gl_texture(),
                         0);
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
    throw std::runtime_error("OpenGL cannot draw into a texture of the window's size");
  return framebuffer;
}

Program link_program(const std::string& vertex_source, const std::string& fragment_source) {
  Program program(glCreateProgram());
  attach_shader(program, GL_VERTEX_SHADER, vertex_source);
  attach_shader(program, GL_FRAGMENT_SHADER, fragment_source);
  glLinkProgram(program.get());
  GLint linked = GL_FALSE;
  glGetProgramiv(program.get(), GL_LINK_STATUS, &linked);
  if (linked == GL_FALSE) {
    std::array<char, 2048> log{};
    glGetProgramInfoLog(program.get(), log.size(), nullptr, log.data());
    throw std::runtime_error(std::string("OpenGL cannot link the shaders: ") + log.data());
  }
  return program;
}

}  // namespace voxscope::gl
