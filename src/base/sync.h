// Locks. They are ready once initialised, and cannot fail.
#ifndef CLGEMM_BASE_SYNC_H
#define CLGEMM_BASE_SYNC_H

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef SRWLOCK cg_mutex;
static inline void cg_mutex_init(cg_mutex *mutex) { InitializeSRWLock(mutex); }
static inline void cg_mutex_destroy(cg_mutex *mutex) { (void)mutex; }
static inline void cg_lock(cg_mutex *mutex) { AcquireSRWLockExclusive(mutex); }
static inline void cg_unlock(cg_mutex *mutex) { ReleaseSRWLockExclusive(mutex); }
#else
#include <pthread.h>

typedef pthread_mutex_t cg_mutex;
static inline void cg_mutex_init(cg_mutex *mutex) { pthread_mutex_init(mutex, NULL); }
static inline void cg_mutex_destroy(cg_mutex *mutex) { pthread_mutex_destroy(mutex); }
static inline void cg_lock(cg_mutex *mutex) { pthread_mutex_lock(mutex); }
static inline void cg_unlock(cg_mutex *mutex) { pthread_mutex_unlock(mutex); }
#endif

#endif
