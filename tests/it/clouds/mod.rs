//! What is particular to each cloud.

mod alibaba;
mod ionos;
mod tencent;
