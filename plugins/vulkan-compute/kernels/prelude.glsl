#version 450
#extension GL_EXT_control_flow_attributes : require
#if HAS_INT64
#extension GL_ARB_gpu_shader_int64 : require
#endif
#if HAS_8_BIT_STORAGE
#extension GL_EXT_shader_8bit_storage : require
#endif
#if HAS_16_BIT_STORAGE
#extension GL_EXT_shader_16bit_storage : require
#endif
#if BY_ADDRESS
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#endif
#if HAS_SUBGROUPS
#extension GL_KHR_shader_subgroup_shuffle : require
#endif
// What the shared kernels expect of a backend, in GLSL.

layout(local_size_x = GROUP_SIZE) in;

#define SHARED shared
#define UNROLL [[unroll]]
#define ROLLED [[dont_unroll]]
// Drivers inline every function.
#define INLINE

uint group_in_dispatch() { return gl_WorkGroupID.x; }

#if HAS_SUBGROUPS
// Nothing promises that a subgroup has neighbouring invocations, so threads are numbered by it.
uint thread() { return gl_SubgroupID * SUBGROUP_SIZE + gl_SubgroupInvocationID; }
uint shuffle_xor(uint word, uint apart) { return subgroupShuffleXor(word, apart); }
#else
uint thread() { return gl_LocalInvocationID.x; }
uint shuffle_xor(uint word, uint apart) { return word; }
#endif

uint mul_high(uint a, uint b) {
  uint high;
  uint low;
  umulExtended(a, b, high, low);
  return high;
}

#if BY_ADDRESS
// Drivers may index a reference in 32 bits, so the whole address is worked out here.
uvec2 address_at(uvec2 base, Index i, uint size) {
  uint carry;
  uint low = uaddCarry(base.x, uint(i) * size, carry);
  uint high = base.y + mul_high(uint(i), size) + carry;
#if IS_WIDE
  high += uint(i >> 32) * size;
#endif
  return uvec2(low, high);
}
#endif
