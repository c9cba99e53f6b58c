//! What is particular to each cloud.

mod alibaba;
mod cce;
mod ionos;
mod tencent;
